"""The only layer that joins inputs, history, the stages and the report."""
