"""carpal beside the alternatives, in one run on the same rows and cores. See docs/benchmarks.md."""
