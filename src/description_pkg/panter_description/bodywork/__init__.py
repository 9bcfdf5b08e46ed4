"""How the vehicle looks. Nothing here has mass or collides."""
