"""The worlds that are generated, such as `rough` and `ramps`. `world.py` gives them their names."""
