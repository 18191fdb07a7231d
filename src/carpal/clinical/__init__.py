"""Clinical scores, stages and criteria. Every threshold is a setting."""
