"""Conversions between signals and ROS messages, image encodings and CDR. No rclpy."""
