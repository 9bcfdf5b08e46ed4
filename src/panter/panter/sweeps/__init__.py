"""`panter sweep` runs one experiment for every combination of some keys' values."""
