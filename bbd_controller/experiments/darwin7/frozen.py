"""The controls in which an area's sensory synapses do not learn."""

from bbd_controller.brains.darwin.anatomy import Anatomy, Projection

# Learning strengthens synapses too, so a control that was only frozen would be too weak.
GAINS = 1, 3, 9


def frozen(anatomy: Anatomy, area: str, gain: float) -> Anatomy:
    """Return the anatomy with the area's plastic synapses fixed, at `gain` times their weights."""

    def fixed(each: Projection) -> Projection:
        weight = tuple(gain * end for end in each.weight)
        is_plastic = each.rule and area in each.to
        return each.model_copy(update={"rule": "", "weight": weight}) if is_plastic else each

    return anatomy.model_copy(update={"projections": tuple(map(fixed, anatomy.projections))})
