"""What integrates the vehicle's motion."""
