"""The worlds that the vehicle drives in. Start at `load_world`, in `world.py`.

A world only names its surfaces. Their friction and their soil values are in the vehicle file.
"""
