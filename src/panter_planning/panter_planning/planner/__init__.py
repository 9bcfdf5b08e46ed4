"""Plans a route that one vehicle can drive, with Hybrid A*."""
