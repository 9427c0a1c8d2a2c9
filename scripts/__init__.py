"""Benchmarks. Run each from the checkout as `./run python -m scripts.NAME`."""
