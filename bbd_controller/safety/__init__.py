"""The safety gate's logic: limits, timeouts and the latched stop. Time is an argument."""
