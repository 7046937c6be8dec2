"""Nested tiers found jointly with a logit for each: Rizzo (2015), chapter 2."""
