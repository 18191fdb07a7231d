"""Fitted steps as plain arrays: the one form in which models predict and are stored."""
