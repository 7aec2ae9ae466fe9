# The colour sequence on a TurtleBot3 Burger, and on any base that has no file of its own.
camera:
  forward_m: 0.09     # On a bracket ahead of the top plate, above the lidar's beam.
arena:                # The gate keeps a real base further from the walls.
  length_m: 4.6
  width_m: 4.6
  margin_m: 0.9
