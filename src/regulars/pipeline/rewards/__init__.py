"""Rewards for a scenario file, and for a shop inside `run`."""

from regulars.pipeline.rewards.scenario_file import best_prices, reward_scenario
from regulars.pipeline.rewards.shop import RewardModel, reward_shop, score_rewards

__all__ = ["RewardModel", "best_prices", "reward_scenario", "reward_shop", "score_rewards"]
