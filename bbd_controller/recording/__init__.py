"""Writing rosbag2 bags, reading bags from any tool, and replaying a brain from one."""
