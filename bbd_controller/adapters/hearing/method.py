"""What the chirp and tone range estimators share.

Each takes overlapping frames of `window` samples. `step_m(frame, start)`, where `start` numbers the
first sample, returns the change of range since the last frame, drift included, or None if it finds
no beacon. `reset()` says that the next frame does not follow the last.
"""

FRAMES_PER_S = 50
MAX_SPEED_MPS = 1.25  # A faster change of range is an audio glitch, not motion.
MAX_STEP_M = MAX_SPEED_MPS / FRAMES_PER_S
