"""Regulars: repurchase forecasts, loyalty tiers and rewards from a shop's own exports."""

__version__ = "0.1.0"
