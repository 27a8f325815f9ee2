"""Compares the C API, the bindings and the samples' command lines with the baselines in abi/."""
