"""Formulas for one vehicle: its tyre, its wishbones, its wheels on soil, and the model's limits."""
