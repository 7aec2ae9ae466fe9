"""The simulated camera and microphones, and the adapters that bring them to a brain."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbd_controller.adapters.cochleae import BAND_HZ, LOWEST_HZ, Cochleae
from bbd_controller.adapters.retina import Retina
from bbd_controller.adapters.taste import Taste
from bbd_controller.core.signals import Audio
from bbd_controller.runtime.configure import configure
from bbd_controller.sim.blocks import SIDE_M, stripes
from bbd_controller.sim.camera import FLOOR_ALBEDO, Renderer
from bbd_controller.sim.sound import Beeper

CONFIG = configure("darwin7").config
CAMERA, MICROPHONE = CONFIG.camera, CONFIG.microphone
WHITE = np.ones((60, 60))


def picture(block, tilt_rad, top=WHITE, robot=(0.0, 0.0, 0.0), light=1.0, noise=0.0):
    renderer = Renderer(CAMERA, SIDE_M, noise, np.random.default_rng(0))
    tops = top[None].astype(np.float32)
    return renderer.render(robot, tilt_rad, light, np.array([block], float), tops)


@given(st.floats(0.24, 0.32), st.floats(-0.03, 0.03), st.floats(0, 7), st.floats(-3, 3))
def test_a_block_is_drawn_where_a_pinhole_projects_it(ahead_m, left_m, yaw_rad, heading_rad):
    tilt_rad, place = 1.0, complex(ahead_m, left_m) * np.exp(1j * heading_rad) + (1 + 2j)
    block = place.real, place.imag, yaw_rad + heading_rad
    image = picture(block, tilt_rad, robot=(1.0, 2.0, heading_rad))
    cover = (image - image.min()) / (CAMERA.white_level * (1 - FLOOR_ALBEDO))
    corners = SIDE_M / 2 * (1 + 1j) * 1j ** np.arange(4) * np.exp(1j * yaw_rad)
    corners += complex(ahead_m - CAMERA.forward_m, left_m)
    drop_m, sin, cos = CAMERA.height_m - SIDE_M, math.sin(tilt_rad), math.cos(tilt_rad)
    scale = 32 / CAMERA.half_width / (corners.real * cos + drop_m * sin)
    pixels = (-corners.imag + 1j * (drop_m * cos - corners.real * sin)) * scale + 31.5 * (1 + 1j)
    crosses = (pixels.conj() * np.roll(pixels, -1)).imag
    centre = ((pixels + np.roll(pixels, -1)) * crosses).sum() / (3 * crosses.sum())
    rows, columns = np.indices(image.shape)
    assert cover.sum() == pytest.approx(abs(crosses.sum()) / 2, rel=0.04)
    assert abs(np.average(columns + 1j * rows, weights=cover) - centre) < 0.3


@pytest.mark.parametrize(("yaw_rad", "axis"), [(0.0, 1), (math.pi / 2, 0)])
def test_stripes_turn_with_their_block(yaw_rad, axis):
    image = picture((0.2, 0, yaw_rad), 1.25, stripes(np.random.default_rng(0))).astype(int)
    across, along = (abs(np.diff(image, axis=each)).sum() for each in (axis, 1 - axis))
    assert across > 4 * along


def test_light_scales_the_picture_noise_has_its_deviation_and_nothing_behind_is_seen():
    assert picture((0.2, 0, 0), 1.25, light=0.5).max() == round(CAMERA.white_level / 2)
    assert np.ptp(picture((-0.5, 0, 0), 0.1)) == 0
    empty = picture((9, 9, 0), 1.0, noise=0.01)
    assert empty.std() == pytest.approx(0.01 * CAMERA.white_level, rel=0.1)


@pytest.mark.parametrize("shape", [(64, 64), (480, 640), (640, 480, 3), (32, 48), (101, 77, 3)])
def test_retina_takes_the_middle_square_of_any_image(shape):
    image, side = np.zeros(shape, np.uint8), min(shape[:2])
    top, left = (shape[0] - side) // 2, (shape[1] - side) // 2
    image[top : top + side // 2, left : left + side // 2] = CAMERA.white_level
    retina = Retina(CAMERA)
    assert retina.is_valid(image)
    seen = retina.adapt(image)
    assert (seen.shape, seen.dtype) == ((64, 64), np.float32)
    np.testing.assert_allclose(seen[:31, :31], 1, atol=1e-6)
    assert not seen[33:].any()
    assert not seen[:, 33:].any()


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
