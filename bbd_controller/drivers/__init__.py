"""Hardware drivers: serial bases, the NAO, the sound card and the camera. No ROS."""
