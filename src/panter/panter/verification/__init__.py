"""The checks of `panter verify`: the simulation beside theory."""
