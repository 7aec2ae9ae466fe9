"""Relights sRGB pictures."""

import numpy as np

# A black body's linear sRGB, relative to 6500 K.
LIGHTS = {6500: (1, 1, 1), 3000: (1, 0.477, 0.153), 2700: (1, 0.415, 0.099)}
_CODES = np.arange(256) / 255
_LINEAR = np.where(_CODES <= 0.04045, _CODES / 12.92, ((_CODES + 0.055) / 1.055) ** 2.4)


def relit(picture, kelvin, white_balance=0.0, exposure=1.0):
    """`white_balance` is the share of the light's colour that the camera removes."""
    gains = np.array(LIGHTS[kelvin], float) ** (1 - white_balance)
    gains *= exposure / (gains @ (0.2126, 0.7152, 0.0722))
    return np.interp(_LINEAR[picture] * gains, _LINEAR, np.arange(256)).round().astype(np.uint8)
