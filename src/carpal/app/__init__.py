"""The clinician's page and the JSON API behind it."""
