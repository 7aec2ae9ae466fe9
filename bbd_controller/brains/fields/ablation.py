"""A changed copy of an architecture, as the control of a claim."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bbd_controller.brains.description_errors import require
from bbd_controller.brains.fields.architecture import Architecture
from bbd_controller.brains.fields.architecture_file import checked_architecture

NO_LATERAL = {"excite": None, "inhibit": None, "own": 0, "everywhere": 0}


@dataclass(frozen=True)
class Ablation:
    """All values are as in an architecture file."""

    text: str
    fields: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # New values, by field.
    cut: Sequence[tuple[str, str]] = ()  # Couplings to remove: a source and a target.
    added: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # New parts, by section.
    couplings: Sequence[Mapping[str, Any]] = ()  # New ones.

    def of(self, spec: Architecture) -> Architecture:
        place = f"the control '{self.text}'"
        tree = spec.model_dump(mode="json", by_alias=True, exclude_unset=True)
        for name, values in self.fields.items():
            require("field", name, spec.fields, place)
            tree["fields"][name] |= values
        for section, parts in self.added.items():
            tree[section] = {**tree.get(section, {}), **parts}
        couplings = tree.get("couplings", [])
        for source, target in self.cut:
            for each in couplings:
                if source in each["from"] and target in each["to"]:
                    each["to"].remove(target)
        tree["couplings"] = [*(each for each in couplings if each["to"]), *self.couplings]
        return checked_architecture(tree, place)
