"""`bbd list`."""

from bbd_controller.api import terminal
from bbd_controller.cli import options
from bbd_controller.core.files import share_dir
from bbd_controller.experiments import EXPERIMENTS

_FAMILIES = {
    "ctrnn": "Continuous-time recurrent neural network",
    "kuramoto": "Coupled phase oscillators",
    "intermittent": "Alternating sensing and acting",
}


def list_all(as_json: options.Json = False) -> None:
    """List the experiments, the families to evolve, and the shipped configs, brains and robots."""
    from bbd_controller.brains import EVOLVABLE
    from bbd_controller.core import user_code
    from bbd_controller.core.brain_file import load_brain
    from bbd_controller.core.profile import load_profile, shipped_robots

    def installed(group: str) -> dict[str, str]:
        return {name: f"Installed: {spec}" for name, spec in user_code.installed(group).items()}

    configs = share_dir() / "config"
    robots = {"sim": "The experiment's own simulated body (the default)"}
    for robot in shipped_robots():
        robots |= {robot: load_profile(robot).summary, f"sim:{robot}": f"{robot}, simulated"}
    sections = {
        "experiments": EXPERIMENTS | installed(user_code.EXPERIMENTS),
        "configs": {
            path.stem: path.read_text(encoding="utf-8").partition("\n")[0].removeprefix("# ")
            for path in sorted(configs.glob("*.yaml"))
        },
        "families": {
            name: f"{_FAMILIES[name]}: bbd evolve NAME --brain {name}" for name in EVOLVABLE
        },
        "brains": {
            path.stem: f"Made by: {load_brain(path).header.origin['command']}"
            for path in sorted(configs.glob("brains/*.npz"))
        }
        | installed(user_code.BRAINS),
        "robots": robots,
    }
    lines = []
    for title, entries in sections.items():
        lines += [title.capitalize(), *(f"  {name:23}{text}" for name, text in entries.items())]
    terminal.result({title: list(names) for title, names in sections.items()}, as_json, *lines)
