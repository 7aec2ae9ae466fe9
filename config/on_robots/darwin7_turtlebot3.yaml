# Darwin VII on a TurtleBot3 Burger: a fixed camera, silent blocks and no gripper.
camera:
  forward_m: 0.09     # On a bracket ahead of the top plate,
  height_m: 0.21      # above the lidar's beam,
  tilt_rad: 0.96      # looking 55 degrees down,
  view_rad: 0.85      # with 49 degrees from the top of the image to its bottom.
microphone:
  channels: 1
gripper:
  fitted: false
  reach_m: 0.16
  patience_s: 20
behaviour:
  near_m: 0.08
  look_s: 4           # Blobs are smaller in this view, so IT takes longer to respond
  stare_s: 2.6        # and to learn.
blocks:
  beeping: false
