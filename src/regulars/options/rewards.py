"""Options of the choice of rewards inside `run`."""

from dataclasses import dataclass
from typing import Literal

from regulars.options.declare import option


@dataclass(frozen=True, kw_only=True)
class RewardOptions:
    max_reward: float | None = option(
        None, "Largest reward to consider: 0.1 is 10% off.", least=0, below=1
    )
    reward_step: float = option(0.01, "Rewards are multiples of this.", least=0.0025, below=1)
    max_step: float | None = option(
        None, "Largest difference in reward between neighbouring tiers.", least=0, below=1
    )
    ordered_rewards: bool = option(True, "Never give a higher tier a smaller reward.")
    budget: float | None = option(None, "Most that rewards may cost over the horizon.", least=0)
    control_share: float = option(
        0.1, "Share of customers marked to keep their reward after a change.", above=0, most=0.5
    )
    assume_sensitivity: float | None = option(
        None,
        "What if a unit of reward added this much to the log-odds of buying?",
        least=0,
        most=100,
    )
    assume_influence: float = option(
        0.0, "What if a higher tier's reward swayed a lower tier this much?", least=0, most=1
    )
    influence_structure: Literal["nested", "vip"] = option(
        "nested", "Which tier sways a tier: the next one up, or the top one."
    )
    accept_model_dependent: bool = option(
        False, "Let a model-dependent response change rewards. It can be confidently wrong."
    )
