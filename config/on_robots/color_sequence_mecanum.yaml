# The colour sequence on the mecanum base: as on a TurtleBot3, with the camera 0.05 m further ahead.
camera:
  forward_m: 0.14
