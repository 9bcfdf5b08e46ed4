"""`panter mission` plans a route, and estimates the chance of arriving."""
