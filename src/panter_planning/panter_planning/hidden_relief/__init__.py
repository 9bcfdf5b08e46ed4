"""The bumps and banks that lie between the points of a map: their size, and random draws."""
