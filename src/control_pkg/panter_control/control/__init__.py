"""From a command to what the motors, brakes and steering are asked for."""
