"""The vehicle in the forms that other programs read: URDF, and the C++ model's settings."""
