"""Rewards for a scenario file, and for a shop inside `run`."""

from regulars.pipeline.rewards.scenario_file import reward_scenario
from regulars.pipeline.rewards.shop import RewardModel, reward_shop, score_rewards

__all__ = ["RewardModel", "reward_scenario", "reward_shop", "score_rewards"]
