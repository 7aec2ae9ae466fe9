"""Real processes and a real rclpy robot, for the tests and the benchmarks."""
