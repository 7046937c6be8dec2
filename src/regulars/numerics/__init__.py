"""Numerical tools that the stages share."""
