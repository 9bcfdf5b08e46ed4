"""`panter terrain` reports where a vehicle can drive on a piece of ground."""
