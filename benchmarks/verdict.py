"""Prints a measured figure beside its target."""


def report(text: str, is_met: object, target: object) -> bool:
    """Print a line, and return whether its target is met."""
    print(f"{text} (target {target}{'' if is_met else ', MISSED'})", flush=True)
    return bool(is_met)
