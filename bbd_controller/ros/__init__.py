"""The only importer of rclpy: thin nodes, message conversion and the node graph."""
