"""The simulated microphones, and the adapters that bring sound and taste to a brain."""

import math

import numpy as np
import pytest

from bbd_controller.adapters.cochleae import BAND_HZ, LOWEST_HZ, Cochleae
from bbd_controller.adapters.retina import Retina
from bbd_controller.adapters.taste import Taste
from bbd_controller.core.signals import Audio
from bbd_controller.runtime.configure import configure
from bbd_controller.sim.sound import Beeper

CONFIG = configure("darwin7").config
CAMERA, MICROPHONE = CONFIG.camera, CONFIG.microphone


def test_readings_of_another_form_are_invalid():
    for image in (np.zeros((0, 4), np.uint8), np.zeros((4, 4)), np.zeros((4, 4, 2), np.uint8)):
        assert not Retina(CAMERA).is_valid(image)
    for sound in (np.zeros(800), np.zeros((800, 3), np.int16)):
        assert not Cochleae(MICROPHONE).is_valid(Audio(sound, 16_000))
    assert not Cochleae(MICROPHONE).is_valid(Audio(np.zeros(800, np.int16), 8000))
    assert not Taste().is_valid(math.nan)


@pytest.mark.parametrize("rate_hz", [11_025, 16_000, 44_100, 48_000])
@pytest.mark.parametrize(("pitch_hz", "quieter_db"), [(3300, 0), (3900, 15)])
def test_a_tone_drives_its_band_of_both_cochleae_by_its_level(rate_hz, pitch_hz, quieter_db):
    amplitude = 32767 * 10 ** ((MICROPHONE.loud_dbfs - quieter_db) / 20)
    tone = amplitude * np.sin(math.tau * pitch_hz * np.arange(rate_hz // 5) / rate_hz)
    levels = Cochleae(MICROPHONE).adapt(Audio(tone.astype(np.int16), rate_hz))
    band = (pitch_hz - LOWEST_HZ) // BAND_HZ
    np.testing.assert_allclose(levels[:, band], 1 - quieter_db / 30, atol=0.01)
    assert np.flatnonzero(levels[0] > 0.01).tolist() == [band - 1, band, band + 1]


def test_hiss_and_too_few_samples_are_silence_and_a_beep_is_louder_on_its_side():
    beeper, cochleae = Beeper(MICROPHONE, 0.2, 0.03, np.random.default_rng(0)), Cochleae(MICROPHONE)
    assert not cochleae.adapt(Audio(beeper.hear([]), 16_000)).any()
    sound = beeper.hear([(3900, 0.2, 0.3)])
    assert (sound.shape, sound.dtype) == ((3200, 2), np.int16)
    assert not cochleae.adapt(Audio(sound[:100], 16_000)).any()
    left, right = cochleae.adapt(Audio(sound, 16_000)).max(axis=1)
    assert left > right > 0.5


def test_each_taste_has_its_own_area():
    assert [Taste().adapt(taste).tolist() for taste in (1, 0, -1)] == [[1, 0], [0, 0], [0, 1]]
