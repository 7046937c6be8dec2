"""Time one public function in a process of its own: python -m benchmarks.call NAME JSON"""

import json
import sys

import regulars
from benchmarks.measure import timed

if __name__ == "__main__":
    function = getattr(regulars, sys.argv[1])
    arguments, options = json.loads(sys.argv[2])
    print(timed(lambda: function(*arguments, **options))[1])
