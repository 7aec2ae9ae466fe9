# Darwin VII on the mecanum base: as on a TurtleBot3, with the camera and the block 0.05 m further ahead.
camera:
  forward_m: 0.14
gripper:
  reach_m: 0.21
