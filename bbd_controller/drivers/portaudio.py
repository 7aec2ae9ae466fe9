"""Finds a PortAudio device and a sample rate that it supports."""

import re
from typing import Any, Literal

from bbd_controller.core.errors import UserError

Kind = Literal["input", "output"]
_USUAL_RATES_HZ = (48_000, 44_100)


def load() -> Any:
    """Return the sounddevice module."""
    try:
        import sounddevice
    except ImportError:
        raise UserError(
            "a sound card needs the `audio` extra: `pip install '.[audio]'` in the checkout"
        ) from None
    except OSError:
        raise UserError("PortAudio is missing: apt install libportaudio2") from None
    except Exception as error:  # PortAudioError cannot be named unless the import succeeds.
        raise UserError(f"PortAudio did not start ({error}): check the sound server") from None
    return sounddevice


def find(name: str, kind: Kind) -> dict[str, Any]:
    """Return the device of this number or part of a name, or the default if `name` is empty."""
    sounddevice, name = load(), name.strip()
    try:
        query = int(name) if name.isdecimal() else name or None
        return dict(sounddevice.query_devices(query, kind))
    except (ValueError, OverflowError, sounddevice.PortAudioError) as error:
        found = "more than one" if str(error).startswith("Multiple") else "no"
    wanted = f"sound {kind} matching {name!r}" if name else f"default sound {kind}"
    listed = ", ".join(
        f"{device['index']} {device['name']!r}"
        for device in sounddevice.query_devices()
        if device[f"max_{kind}_channels"]
    )
    remedy = (
        f"the {kind}s are {listed}" if listed else "plug one in, and close programs that use it"
    )
    raise UserError(f"there is {found} {wanted}; {remedy}")


def stable_name(device: dict[str, Any]) -> str:
    """Return the name without ALSA's card number, which may change on replugging."""
    return re.sub(r" \(hw:\d+,\d+\)$", "", device["name"])


def choose_rate_hz(device: dict[str, Any], kind: Kind) -> int:
    """Return 48 or 44.1 kHz if the device supports one, or else its default rate."""
    sounddevice = load()
    check = getattr(sounddevice, f"check_{kind}_settings")
    for rate_hz in _USUAL_RATES_HZ:
        try:
            check(device["index"], channels=1, dtype="float32", samplerate=rate_hz)
        except sounddevice.PortAudioError:
            continue
        return rate_hz
    return round(float(device["default_samplerate"]))
