"""Change after injection: the diagnosis paper's tests, and its forecasts."""
