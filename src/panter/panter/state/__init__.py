"""The state of one vehicle, or of a batch of vehicles, at one moment."""
