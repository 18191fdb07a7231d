"""Reading the clinic's tables, and what their columns mean."""
