from typing import Annotated

import msgspec
import pytest

from regulars.errors import InputError
from regulars.inputs.toml import convert


class Plan(msgspec.Struct):
    budget: Annotated[float, msgspec.Meta(ge=0, le=1e15)]


@pytest.mark.parametrize(
    ("budget", "limit"), [(-1.0, "at least 0"), (1e16, "at most 1,000,000,000,000,000")]
)
def test_a_limit_is_put_in_words(budget, limit):
    with pytest.raises(InputError) as raised:
        convert({"budget": budget}, Plan, "plan.toml")
    assert str(raised.value) == f"plan.toml: budget is {budget}. It must be a number, {limit}."
