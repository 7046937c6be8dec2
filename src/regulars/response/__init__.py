"""Response to offers."""
