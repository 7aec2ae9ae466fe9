PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PREPARE := $(PYTHON) scripts/make_venv.py
# Twice the cores of a small machine, because the tests of nodes mostly wait.
WORKERS ?= 4
TESTS ?=
# Where `make install` puts things. Its scripts name this environment, so it has one of its own.
PREFIX ?= install
BUILD ?= build
INSTALL_VENV ?= .venv-install

.PHONY: demo test lint docs bench results stress install

demo:
	@$(PREPARE) $(VENV) audio gymnasium mujoco nao view
	@if $(BIN)/python -c "import rclpy" 2>/dev/null; then \
		$(BIN)/bbd run phonotaxis --speed 3 --report; \
	else \
		echo "ROS 2 is not available here, so the demo runs in one process (--no-ros)."; \
		$(BIN)/bbd run phonotaxis --speed 3 --report --no-ros; \
	fi

# Compiled beforehand, for where Python may write no bytecode: the tests start many processes.
test:
	@$(PREPARE) $(VENV) test audio cluster gymnasium mujoco nao view
	@$(BIN)/python -m compileall -q bbd_controller
	$(BIN)/python -m pytest -n $(WORKERS) --dist worksteal $(TESTS)

lint:
	@$(PREPARE) $(VENV) lint docs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs:
	@$(PREPARE) $(VENV) docs
	$(BIN)/python -m mkdocs build
	@echo "Open build/manual/index.html in a browser."

# Speed; the manual's success rates; and the fault campaign, fuzzing and endurance.
bench results stress:
	@$(PREPARE) $(VENV) bench audio mujoco nao sb3 view
	@$(BIN)/python -m pip install -q --no-deps kheperax==0.2.0 qdax==0.5.0  # They would bring Brax.
	$(BIN)/python -m benchmarks $@

# The environment's own colcon, because the scripts that it writes then run on that environment.
install:
	@$(PREPARE) "$(INSTALL_VENV)" colcon audio gymnasium mujoco nao view
	"$(INSTALL_VENV)/bin/python" -m colcon --log-base "$(BUILD)/log" build --paths . \
		--build-base "$(BUILD)" --install-base "$(PREFIX)"
	@echo "In any shell with ROS 2 sourced, with no virtual environment:"
	@echo "  source $(abspath $(PREFIX))/setup.bash"
	@echo "  ros2 launch bbd_controller phonotaxis.launch.py"
