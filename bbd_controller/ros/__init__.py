"""The ROS 2 nodes, their graph, launch support and clients. Only this package imports rclpy."""
