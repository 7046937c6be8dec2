"""Tables as one row per customer."""
