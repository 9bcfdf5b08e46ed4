"""The worlds that are generated from a seed, with one module for each."""
