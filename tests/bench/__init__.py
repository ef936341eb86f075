"""Benchmarks. Each prints ratios to a floor that is measured in the same run."""
