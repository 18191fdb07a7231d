"""Change after treatment: tests of it, and forecasts of it."""
