"""A reward scenario: the keys of its file, and the values that each may take by itself."""

from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct

MOST_TIERS = 20
MOST_REWARDS = 501
MOST_VIP_REWARDS = 201
"""Under VIP influence the work grows with the cube of the number of rewards."""
MOST_RULES = 20
MOST_DRAWS = 500
_HUGE = 1e15

_Number: TypeAlias = Annotated[float, Meta(ge=-_HUGE, le=_HUGE)]
_Amount: TypeAlias = Annotated[float, Meta(ge=0, le=_HUGE)]
_Fraction: TypeAlias = Annotated[float, Meta(ge=0, le=1, description="Write 5% as 0.05.")]
_Name: TypeAlias = Annotated[str, Meta(min_length=1, max_length=200)]


class _Keys(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Group(_Keys, frozen=True, kw_only=True):
    """Customers of one tier who respond alike, for `demand = "fitted"`."""

    sales: _Amount
    """Their expected spend at list price, under their present reward."""
    log_odds: Annotated[float, Meta(ge=-30, le=30)] | None = None
    """Of buying within the offer window, with no offer. Without it, the tier's sensitivity is
    that of the log of their purchases."""
    present_reward: _Fraction = 0.0


class Tier(_Keys, frozen=True, kw_only=True):
    name: _Name
    customers: _Amount
    base: _Number | None = None
    sensitivity: _Number | None = None
    influence: _Fraction = 0.0
    present_reward: _Fraction | None = None
    fixed_reward: _Fraction | None = None
    min_reward: _Fraction | None = None
    max_reward: _Fraction | None = None
    groups: Annotated[tuple[Group, ...], Meta(max_length=2000)] = ()
    curve: Any = None
    """In Python, in place of `base` and `sensitivity`: a price to one customer's demand."""


class Rule(_Keys, frozen=True, kw_only=True):
    """Σ coefficient × price, with one coefficient for each tier, against a bound."""

    coefficients: tuple[_Number, ...]
    bound: _Number
    relation: Literal["<=", ">=", "="] = "<="
    name: _Name | None = None


class Draws(_Keys, frozen=True, kw_only=True):
    """Paired draws from an estimate."""

    lasting: Annotated[tuple[_Fraction, ...], Meta(min_length=1, max_length=MOST_DRAWS)]
    bend: tuple[_Fraction, ...]
    sensitivity: tuple[tuple[_Number, ...], ...]
    """For each tier."""


class Measured(_Keys, frozen=True, kw_only=True):
    """What `run` estimated. Inputs that depart from it make the scenario a what-if."""

    verdict: Literal["measured", "model-dependent"]
    offer_range: tuple[_Fraction, _Fraction]
    sensitivity: tuple[_Number, ...]
    bend: _Fraction = 0.0
    """How much more the small offers did, point for point, than the large ones."""
    lasting: _Fraction | None = None
    """None while it is too early to tell."""
    draws: Draws


class Scenario(_Keys, frozen=True, kw_only=True):
    """Tiers from the lowest up, their demand, the allowed prices and the rules on them."""

    structure: Literal["nested", "vip"] = "nested"
    demand: Literal["linear", "exponential", "logistic", "fitted"] | None = None
    objective: Literal["profit", "revenue"] = "profit"
    list_price: Annotated[float, Meta(ge=1e-9, le=_HUGE)]
    unit_cost: _Amount | None = None
    margin: _Fraction | None = None
    horizon: Annotated[int, Meta(ge=1, le=100_000)] | None = None
    """Days that the demand covers. It is quoted with the results and changes none."""
    currency: _Name | None = None
    """Only quoted, as the horizon is."""
    sigma_power: Annotated[float, Meta(ge=0, le=1, description="The default is 0.5.")] = 0.5
    lasting: _Fraction | None = None
    rewards: tuple[_Fraction, ...] | None = None
    price_range: tuple[_Amount, _Amount] | None = None
    ordered: bool = True
    max_step: _Fraction | None = None
    budget: _Amount | None = None
    tier: tuple[Tier, ...]
    rule: tuple[Rule, ...] = ()
    measured: Measured | None = None

    @property
    def cost_of_goods(self) -> float | None:
        """Of one unit, however it was given."""
        return self.unit_cost if self.margin is None else self.list_price * (1 - self.margin)

    @property
    def response_is_known(self) -> bool:
        return self.demand != "fitted" or self.tier[0].sensitivity is not None

    @property
    def sensitivity_is(self) -> Literal["log-odds", "log-purchases"]:
        """What a reward moves, under fitted demand."""
        counted = all(group.log_odds is None for tier in self.tier for group in tier.groups)
        return "log-purchases" if counted else "log-odds"
