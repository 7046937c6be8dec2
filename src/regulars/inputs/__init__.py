"""Files and frames as typed tables."""
