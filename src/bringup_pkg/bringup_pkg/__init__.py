"""The actions that the launch files are made of."""
