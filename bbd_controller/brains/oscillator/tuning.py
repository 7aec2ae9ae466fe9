"""Changes to a Kuramoto network that leave its file alone, and may come in mid-run."""

from collections.abc import Mapping

import numpy as np

from bbd_controller.brains.lesions import Lesion, lesioned
from bbd_controller.brains.oscillator.hebbian import plastic_couplings
from bbd_controller.core.config import Settings, setting


class Tuning(Settings):
    frequency_scale: float = setting(
        "Multiplies the natural frequencies of oscillators without a sensor.",
        -10,
        10,
        1.0,
        label="Inner frequencies (factor)",
    )
    sensor_frequency_scale: float = setting(
        "Multiplies the natural frequencies of oscillators with a sensor.",
        -10,
        10,
        1.0,
        label="Sensor frequencies (factor)",
    )
    coupling_scale: float = setting(
        "Multiplies every coupling.", -10, 10, 1.0, label="Coupling (factor)"
    )
    input_scale: float = setting(
        "Multiplies every input gain.", -10, 10, 1.0, label="Input strength (factor)"
    )
    lesion: Lesion = setting(
        "Oscillators whose couplings are cut, from 1; 0 is none.",
        default=0,
        label="Lesion oscillators",
    )
    hebbian_rate_hz: float = setting(
        "How fast couplings learn; 0 holds them.", 0, 100, 0.0, label="Learning rate (Hz)"
    )
    hebbian_strength_radps: float = setting(
        "The coupling that oscillators in phase learn.",
        -100,
        100,
        1.0,
        label="Coupling to learn (rad/s)",
    )


def tuned(parameters: Mapping[str, np.ndarray], tuning: Tuning) -> dict[str, np.ndarray]:
    """Return the parameters (agents last) with the tuning applied."""
    couplings = parameters["coupling_radps"] * tuning.coupling_scale
    learnt_scale = plastic_couplings(parameters) * float(tuning.coupling_scale)
    units = lesioned(tuning.lesion, len(couplings), "oscillators")
    for matrix in couplings, learnt_scale:
        matrix[units] = matrix[:, units] = 0
    senses = parameters["input_gain"].any(axis=1)
    scale = np.where(senses, tuning.sensor_frequency_scale, tuning.frequency_scale)
    return {
        **parameters,
        "frequency_radps": parameters["frequency_radps"] * scale,
        "coupling_radps": couplings,
        "input_gain": parameters["input_gain"] * tuning.input_scale,
        "birth_coupling_radps": parameters["coupling_radps"],
        "learnt_scale": learnt_scale,
        "hebbian_rate_hz": np.array([tuning.hebbian_rate_hz]),
        "hebbian_strength_radps": np.array([tuning.hebbian_strength_radps]),
    }
