"""Is it carpal tunnel syndrome? A neural network, and the simpler models that it must beat."""
