"""The settings of the coordination experiment."""

from bbd_controller.core.config import Count, Settings, Span, setting


class Hkb(Settings):
    a_radps: float = setting("The coupling that favours moving in phase.", 0.1, 2)
    b_radps: float = setting("The coupling that favours both patterns alike.", 0, 2)
    noise_rad2ps: float = setting("Q, the strength of the noise.", 1e-6, 1)


class Crowd(Settings):
    oscillators: Count = setting(
        "Oscillators in a network whose critical coupling is sought.", 10, 4000
    )
    spread_radps: float = setting("Standard deviation of their frequencies.", 0.5, 5)
    networks: Count = setting("Draws of those frequencies.", 1, 64)


class Hebbian(Settings):
    rate_hz: float = setting("Epsilon: how fast couplings learn.", 0.005, 10)
    strength_radps: float = setting("Alpha: the coupling that in-phase oscillators learn.", 0.01, 2)


class Information(Settings):
    coupling_radps: float = setting("Coupling between neighbours in a ring.", 0.01, 2)
    spread_radps: float = setting("Standard deviation of their frequencies.", 0.01, 5)
    history: Count = setting("Past samples that storage and transfer use.", 1, 8)
    resolution_radps: float = setting("Noise with which a rate is read.", 1e-4, 1)


class CoordinationConfig(Settings):
    steps_s: Span = setting("Two time steps. A claim must hold at both.", 0.0005, 0.05)
    hkb: Hkb
    crowd: Crowd
    hebbian: Hebbian
    information: Information
