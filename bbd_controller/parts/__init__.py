"""The parts from which users assemble a task on a floor. `bbd_controller.equations` offers them."""
