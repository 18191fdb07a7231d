"""Synthetic rows for each split, and how like real rows they are."""
