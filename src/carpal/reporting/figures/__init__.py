"""Each function draws one figure from stored tables."""
