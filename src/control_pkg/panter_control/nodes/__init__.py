"""The rclpy shells. Each decision that they take is made in a module beside this package."""
