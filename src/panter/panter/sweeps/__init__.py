"""One experiment, run over the product of some keys' values."""
