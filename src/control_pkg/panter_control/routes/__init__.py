"""Routes: reading them, planning a speed along them, and following them."""
