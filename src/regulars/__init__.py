"""Regulars: repurchase forecasts, loyalty tiers and rewards from a shop's own exports.

Each name is imported when it is first used, so that the command line starts at once.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "errors": ("InputError", "NotEnoughData"),
    "pipeline.output.result": ("Result",),
    "pipeline.rewards": ("best_prices",),
    "pipeline.run": ("run",),
    "pipeline.score": ("score",),
    "pipeline.simulated": ("demo", "simulate"),
    "pipeline.single": (
        "build_history",
        "fit_response",
        "fit_tiers",
        "forecast",
        "plan_experiment",
        "plan_rewards",
    ),
    "repurchase": ("BGNBD", "MBGNBD", "GGompertzNBD", "GammaGamma", "ParetoNBD"),
    "rewards": ("LinearOptimum", "Rule", "Scenario", "Tier", "linear_optimum"),
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"regulars.{home}"), name)
    raise AttributeError(f"module 'regulars' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
