"""The stack against other classifiers and other recipes, and the audit of the published protocol."""
