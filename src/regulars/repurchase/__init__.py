"""Who buys again."""
