"""rosbag2 bags: writing ours, reading anyone's, and replaying a brain from one."""
