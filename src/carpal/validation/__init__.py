"""Who is tested on what, and how well they did."""
