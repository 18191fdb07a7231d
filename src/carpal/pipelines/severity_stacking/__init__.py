"""From a table of hands to a validated, saved stack."""
