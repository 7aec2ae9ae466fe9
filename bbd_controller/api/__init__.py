"""The Python API, which `bbd_controller` exports and the commands call."""
