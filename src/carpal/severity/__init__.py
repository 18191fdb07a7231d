"""Severity grading by a stacked ensemble."""
