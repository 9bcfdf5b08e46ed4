"""Closed-form results for one vehicle: its tyre, its wishbones and its wheels on soil."""
