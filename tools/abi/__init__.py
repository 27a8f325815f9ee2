"""Compares the C API with the baselines in abi/."""
