"""Benchmarks, all through the C ABI. Run them with `make bench`."""
