"""The customers who keep their present reward, so that a change can be checked."""

from collections.abc import Iterable
from zlib import crc32

import numpy as np

from regulars.arrays import Bools


def in_control(ids: Iterable[str], share: float, seed: int) -> Bools:
    """A random `share`, drawn from the id alone: a customer stays in it as the list grows."""
    key = np.fromiter(map(crc32, map(str.encode, ids)), dtype=np.uint64)
    key += np.random.SeedSequence([seed, crc32(b"control")]).generate_state(1, np.uint64)
    # A checksum keeps the patterns of consecutive ids. SplitMix64's mixing removes them.
    for shift, odd in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        key = (key ^ (key >> np.uint64(shift))) * np.uint64(odd)
    return key / 2.0**64 < share
