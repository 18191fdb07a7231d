"""Each study's cohort, its split plan and its description."""
