"""Seeded generators of simulated data, each with its truth."""
