"""The vehicle: its file, the values that follow from it, its sensors, its URDF and its looks.

Its keys are declared in `sections.py`. Their stock values, with the surfaces and soils, are in
`data/vehicle.yaml`.
"""
