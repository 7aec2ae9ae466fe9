"""The settings of the demonstrations."""

from bbd_controller.core.config import Count, Settings, setting


class FieldsConfig(Settings):
    architectures: str = setting(
        "A folder with your own `regimes.yaml` and so on, used before the shipped ones."
    )
    trials: Count = setting("Random trials of each kind.", 2, 100_000)
    noise_scale: float = setting("Multiplies all noise. Thresholds are found without any.", 0, 100)
