"""The best reward for each tier, with social influence, rules and uncertainty."""

from regulars.rewards.closed_forms import LinearOptimum, linear_optimum
from regulars.rewards.scenario import Group, Rule, Scenario, Tier

__all__ = ["Group", "LinearOptimum", "Rule", "Scenario", "Tier", "linear_optimum"]
