"""Builds a demonstration's network, and measures its peaks."""

import numpy as np
from scipy import ndimage

from bbd_controller.brains.fields.ablation import Ablation
from bbd_controller.brains.fields.architecture_file import architecture_of, open_architecture
from bbd_controller.brains.fields.network import Network
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import share_dir, user_path
from bbd_controller.experiments.fields.config import FieldsConfig


def build(config: FieldsConfig, name: str, seed: int, ablation: Ablation | None = None) -> Network:
    """A user's version must keep the parts of the shipped one, and their shapes."""
    path = share_dir() / "config" / "architectures" / f"{name}.yaml"
    spec = shipped = architecture_of(open_architecture(path))
    folder = user_path(config.architectures)
    if not folder.is_dir():
        raise UserError(f"architectures should be a folder, and {folder} is not")
    if config.architectures and (own := folder / path.name).exists():
        spec = architecture_of(open_architecture(own))
        for kind in ("inputs", "fields", "outputs"):
            for part in getattr(shipped, kind):
                if part not in getattr(spec, kind) or spec.shape(part) != shipped.shape(part):
                    raise UserError(f"{own} needs {part} in {kind}, of {list(shipped.shape(part))}")
    network = Network(ablation.of(spec) if ablation else spec, seed=seed)
    network.set_tuning((), config.noise_scale)
    return network


def gap(cells: np.ndarray | float, place: float, ring: int) -> np.ndarray:
    return np.asarray(np.abs((cells - place + ring / 2) % ring - ring / 2))


def bump(size: int, place: float, width: float, circular: bool = False) -> np.ndarray:
    offsets = gap(np.arange(size), place, size) if circular else np.arange(size) - place
    return np.asarray(np.exp(-0.5 * (offsets / width) ** 2))


def peaks(network: Network, field: str) -> np.ndarray:
    """Return (peaks, axes): the middle of each patch of positive activation."""
    u, rates, axes = network.u[field], network.rates[field], network.spec.axes(field)
    # A ring is cut where it is least active, so that no peak is split.
    cuts = [
        int(np.moveaxis(u, n, 0).reshape(axis.size, -1).max(axis=1).argmin()) * axis.circular
        for n, axis in enumerate(axes)
    ]
    u, rates = (np.roll(each, np.negative(cuts), tuple(range(u.ndim))) for each in (u, rates))
    labels, count = ndimage.label(u > 0)
    middles = np.reshape(ndimage.center_of_mass(rates, labels, range(1, count + 1)), (-1, u.ndim))
    return np.asarray((middles + cuts) % u.shape)


def are_at(found: np.ndarray, places: np.ndarray | list[list[float]], within: float = 1.5) -> bool:
    """Return whether there is one peak near each place, and no other."""
    near = (np.linalg.norm(found - place, axis=1) <= within for place in np.asarray(places))
    return len(found) == len(places) and all(each.any() for each in near)
