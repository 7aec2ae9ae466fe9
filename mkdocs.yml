site_name: bbd_controller
site_description: Classic neurorobotic brains as ROS 2 nodes.
site_dir: build/manual
strict: true
use_directory_urls: false  # So that the pages open from a folder.
validation: {omitted_files: warn, absolute_links: warn, unrecognized_links: warn, anchors: warn}
hooks: [scripts/manual/hooks.py]

theme: {name: readthedocs, highlightjs: false, navigation_depth: 2}  # It fetches nothing.
extra_css: [scripts/manual/style.css, highlight.css]

markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            extensions: [scripts/manual/signatures.py]
            heading_level: 3
            members_order: source
            filters: ["!^_"]
            docstring_section_style: list
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_overloads: false
            show_root_heading: true
            show_source: false

# Paths are those of the repository, so that a link works there and here alike.
nav:
  - Quick start: README.md
  - docs/install.md
  - Tutorials:
      - docs/tutorials/simulate.md
      - docs/tutorials/own_brain.md
      - docs/tutorials/own_task.md
      - docs/tutorials/real_robot.md
  - Simulating:
      - docs/commands.md
      - docs/python.md
      - docs/configuration.md
      - docs/view.md
      - docs/arenas.md
      - docs/physics.md
  - Brains and tasks:
      - docs/brains.md
      - docs/ctrnn.md
      - docs/predictive.md
      - docs/own_brain.md
      - docs/equations.md
      - docs/gymnasium.md
  - Studying runs:
      - docs/bags.md
      - docs/measures.md
      - docs/sweeps.md
      - docs/studies.md
      - docs/cluster.md
  - Experiments:
      - docs/results.md
      - docs/phonotaxis.md
      - docs/perturbation.md
      - docs/navigation.md
      - docs/coordination.md
      - docs/bimanual.md
      - docs/intermittency.md
      - docs/catcher.md
      - docs/preference.md
      - docs/darwin7.md
      - docs/darwin8.md
      - docs/primitives.md
      - docs/imitation.md
      - docs/rooms.md
      - docs/fields.md
      - docs/color_sequence.md
      - docs/relations.md
  - Robots:
      - docs/robots.md
      - docs/safety.md
      - docs/hardware.md
      - docs/hearing.md
      - docs/cameras.md
      - docs/robots/turtlebot3.md
      - docs/robots/turtlebot4.md
      - docs/robots/diff_drive.md
      - docs/robots/holonomic.md
      - docs/robots/create2.md
      - docs/robots/arduino.md
      - docs/robots/nao.md
      - docs/robots/arm.md
      - docs/robots/simulators.md
      - Parts to build:
          - hardware/arduino/README.md
          - hardware/create2/README.md
          - hardware/darwin7/README.md
  - Reference:
      - docs/reference/commands.md
      - docs/reference/settings.md
      - docs/reference/nodes.md
      - docs/reference/files.md
      - docs/reference/python.md
      - docs/reference/own_code.md
      - docs/performance.md
      - CHANGELOG.md
  - Contributing:
      - CONTRIBUTING.md
      - docs/architecture.md
