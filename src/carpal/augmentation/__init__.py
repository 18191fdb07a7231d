"""Rebalancing one split's training rows, and checks of how like real rows the synthetic ones are."""
