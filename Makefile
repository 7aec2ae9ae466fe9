PYTHON ?= python3
BIN := .venv/bin
VENV := $(PYTHON) scripts/make_venv.py
# Where `make install` puts things. Its scripts name this environment, so it has one of its own.
PREFIX ?= install
BUILD ?= build
INSTALL_VENV ?= .venv-install

.PHONY: demo test lint bench install

demo:
	@$(VENV) .venv audio nao view
	@if $(BIN)/python -c "import rclpy" 2>/dev/null; then \
		$(BIN)/bbd run phonotaxis --speed 3 --report; \
	else \
		echo "ROS 2 is not available here, so the demo runs in one process (--no-ros)."; \
		$(BIN)/bbd run phonotaxis --speed 3 --report --no-ros; \
	fi

test:
	@$(VENV) .venv test audio cluster nao view
	$(BIN)/python -m pytest

lint:
	@$(VENV) .venv lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench:
	@$(VENV) .venv bench
	$(BIN)/python -m benchmarks

# The environment's own colcon, because the scripts that it writes then run on that environment.
install:
	@$(VENV) "$(INSTALL_VENV)" colcon audio nao view
	"$(INSTALL_VENV)/bin/python" -m colcon --log-base "$(BUILD)/log" build --paths . \
		--build-base "$(BUILD)" --install-base "$(PREFIX)"
	@echo "In any shell with ROS 2 sourced, with no virtual environment:"
	@echo "  source $(abspath $(PREFIX))/setup.bash"
	@echo "  ros2 launch bbd_controller phonotaxis.launch.py"
