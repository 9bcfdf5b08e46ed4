"""Textbook formulas, which the experiments show beside the simulation in their `theory_*` columns.

The main sources are Wong, Theory of Ground Vehicles, and Gillespie, Fundamentals of Vehicle
Dynamics. These formulas use the values that `Vehicle` derives. The checks of `panter verify` do
not use them: see `panter.verification`.
"""
