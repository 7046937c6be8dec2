"""The tiers stage, for any table and for a shop."""

from regulars.pipeline.tiers.model import TierModel
from regulars.pipeline.tiers.present import PresentLadder, present_rewards, read_present
from regulars.pipeline.tiers.shop import score_shop, shop_standing, tier_numbers, tier_shop, tiering
from regulars.pipeline.tiers.table import score_table, tier_table

__all__ = [
    "PresentLadder",
    "TierModel",
    "present_rewards",
    "read_present",
    "score_shop",
    "score_table",
    "shop_standing",
    "tier_numbers",
    "tier_shop",
    "tier_table",
    "tiering",
]
