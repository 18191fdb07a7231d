"""Cohorts drawn from published statistics. They hold no real patient."""
