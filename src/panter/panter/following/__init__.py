"""`panter follow` drives a route, and reports how the trip went."""
