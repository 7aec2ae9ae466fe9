#!/usr/bin/env bash
# Try the main commands with every library at the lower bound that setup.py declares.
# Usage, with no ROS sourced: try_oldest.sh PYTHON [WRAPPER ...]
# PYTHON is the oldest that we support, 3.10: some of those versions have no wheels for later ones.
# The tests, but not the installation, run under WRAPPER: a command that isolates them, say.
set -euo pipefail
python=${1:?give the path of a Python 3.10}
shift
venv=$(mktemp -d)
trap 'rm -rf "$venv"' EXIT
"$python" -m venv "$venv"
cd "$(dirname "$0")/.."

"$venv/bin/pip" install --quiet uv
install=("$venv/bin/uv" pip install --quiet --python "$venv")
"${install[@]}" --resolution lowest-direct --editable '.[audio,cluster,gymnasium,mujoco,nao,ros,view]'
"${install[@]}" hypothesis pytest pytest-xdist

# Beside the commands, the tests of other people's formats, which our own runs do not write.
"$@" "$venv/bin/python" -m pytest -n 2 --disable-warnings \
  tests/support/oldest_versions.py tests/integration/test_{bags,foreign_bags}.py \
  tests/unit/core/test_config.py tests/unit/messages/test_images.py \
  tests/unit/environments/test_{as_task,vector}.py \
  tests/integration/test_microphone.py::test_a_file_without_sound_is_refused
