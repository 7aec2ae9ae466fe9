"""The adapters' kernels skip and reorder work. Each must give the plain computation's bytes."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bbd_controller.adapters import contrast_kernels, retina_kernels, surroundings
from bbd_controller.adapters.cochleae import BAND_HZ, BANDS, LOWEST_HZ, RANGE_DB, Cochleae
from bbd_controller.adapters.hues import hue_shares
from bbd_controller.adapters.retina import Retina
from bbd_controller.adapters.surroundings import Contrast, contrast, matching_hues, patches
from bbd_controller.core.signals import Audio
from bbd_controller.runtime.configure import configure

DARWIN = configure("darwin7").config
seeds, sides = st.integers(0, 2**32), st.integers(1, 90)


def picture(seed, rows, columns):
    """Noisy patches of colour, of which the upper rows are pale."""
    random = np.random.default_rng(seed)
    coarse = random.integers(0, random.integers(30, 257, 3), (*random.integers(1, 8, 2), 3), "u1")
    image = cv2.resize(coarse, (columns, rows), interpolation=seed % 2)
    pale = image[: random.integers(rows + 1)]
    pale[...] = pale * random.uniform(0, 0.5) + random.uniform(0, 127)
    return cv2.add(image, random.integers(0, 8, image.shape, np.uint8))


def plain_hue_and_vividness(image, for_white):
    blurred = cv2.GaussianBlur(image, (3, 3), 0.55)
    table = surroundings._balance(*np.sort(blurred.reshape(-1, 3)[for_white], axis=0)[-13].tolist())
    red, green, blue = (np.int64(table[n, blurred[..., n]] >> 10 * n & 1023) for n in range(3))
    red = np.where(blurred[..., 0] >= 250, np.maximum(red, green), red)
    most, chroma = np.max([red, green, blue], axis=0), np.ptp([red, green, blue], axis=0)
    lead = np.select([most == red, most == green], [green - blue, blue - red], red - green)
    sixths = np.select([most == red, most == green], [6, 2], 4)
    hue = np.int64((np.float32(lead / np.maximum(chroma, 1)) + sixths) * 30 + 0.5) % 180
    gain = np.minimum(375 / (most + 120), 255 / np.maximum(most, 1))
    return hue, chroma * np.int64(256 * gain * np.interp(most, (30, 90), (0, 1))) >> 8


def plain_contrast(image, least_saturation, is_upright):
    rows, columns = image.shape[:2]
    for_white, for_sides = surroundings._samples(rows, columns, is_upright)
    hue, vivid = plain_hue_and_vividness(image, for_white)
    is_near = (hue.flat[for_sides][..., None] // 3 - np.arange(60) + 1) % 60 <= 2
    second = np.sort(is_near * vivid.flat[for_sides][..., None], axis=2)[:, :, -2]
    levels = np.sort(second, axis=1)
    level, filling = levels[:, 5 if is_upright else 3].max(axis=0), contrast_kernels._FILLING_LEVELS
    level = np.where(is_upright & (levels[0, -3] > filling), np.minimum(level, filling), level)
    least = round(255 * least_saturation)
    excess = vivid - (level[:, None] + contrast_kernels.MARGINS).max(axis=0, initial=least)[hue]
    own = np.where(excess > 0, excess << 8 | hue, 0)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(own, 1), (3, 3))
    best, count = around.max(axis=(2, 3)), (around > 0).sum(axis=(2, 3))
    is_alike = np.abs((own % 256 - best % 256 + 90) % 180 - 90) <= 8
    is_kept = ((count >= 4) & (2 * own > best) & is_alike) | (
        (count >= 8) & (is_alike | (own == 0))
    )
    return best % 256, (best >> 8) * is_kept


@settings(max_examples=150, deadline=None)
@given(seeds, sides, sides, st.floats(0, 0.9), st.booleans())
def test_contrast_is_the_plain_one(seed, rows, columns, least_saturation, is_upright):
    arguments = picture(seed, rows, columns), least_saturation, is_upright
    np.testing.assert_array_equal(contrast(*arguments), plain_contrast(*arguments))


@settings(max_examples=40, deadline=None)
@given(seeds, sides, sides, st.floats(0, 0.9), st.booleans())
def test_contrast_does_not_depend_on_earlier_pictures(seed, rows, columns, least, is_upright):
    random, image = np.random.default_rng(seed), picture(seed, rows, columns)
    for number in range(5):  # The same array, with a part of it changed, or none.
        top, left = random.integers((rows, columns))
        part = np.s_[top : top + random.integers(9), left : left + random.integers(1, 30)]
        image[part] = picture(seed + number + 1, rows, columns)[part]
        found = contrast(image, least, is_upright)
        np.testing.assert_array_equal(found, plain_contrast(image, least, is_upright))


def specks(seed, rows, columns):
    random = np.random.default_rng(seed)
    hue, excess = random.integers(0, 180, (2, rows, columns), np.uint8)
    return Contrast(hue, excess * (random.random(hue.shape) < 1.2 * random.random()))


@settings(deadline=None)
@given(seeds, sides, sides, st.sampled_from([40, 180]))
def test_patches_are_opencvs_connected_components(seed, rows, columns, tolerance_deg):
    found, is_wanted = specks(seed, rows, columns), matching_hues(0, tolerance_deg)
    ours = sorted(patches(found, is_wanted))
    *_, stats, centroids = cv2.connectedComponentsWithStats(is_wanted[found.hue] * found.excess)
    theirs = np.column_stack([stats[:, 4], centroids + 0.5, stats[:, 2:4]])[1:]
    assert ours == sorted(map(tuple, theirs.tolist()))


@settings(deadline=None)
@given(seeds, sides, sides, st.integers(1, 40))
def test_hue_shares_are_a_histogram(seed, rows, columns, hues):
    found = specks(seed, rows, columns)
    parts = np.arange(rows * columns).reshape(rows, columns) % 5
    sizes, counts = np.bincount(parts.ravel(), minlength=5), np.zeros((hues, 5))
    np.add.at(counts, (found.hue.astype(int) * hues // 180, parts), found.excess > 0)
    expected = np.float32(counts / np.maximum(sizes, 1))
    np.testing.assert_array_equal(hue_shares(found, parts, sizes, hues), expected)


@settings(max_examples=30, deadline=None)
@given(seeds)
def test_retinas_surround_and_peaks_are_opencvs_morphology(seed):
    grey, retina = picture(seed, 64, 64)[..., 0], Retina(DARWIN.camera)
    retina.adapt(grey)
    light, planes = retina_kernels.TO_LINEAR[grey], retina._planes
    opened = cv2.morphologyEx(np.pad(light, 12, "edge"), cv2.MORPH_OPEN, np.ones((25, 25), "u1"))
    np.testing.assert_array_equal(planes[retina_kernels.SURROUND], opened[12:-12, 12:-12])
    for plane, side in (retina_kernels.PEAK, 7), (retina_kernels.NEXT, 3):
        np.testing.assert_array_equal(planes[plane], cv2.dilate(light, np.ones((side, side), "u1")))


def test_retina_skips_only_pictures_that_give_no_rate():
    skipping, plain, lit = Retina(DARWIN.camera), Retina(DARWIN.camera), []
    plain._measure = lambda *arrays: skipping._measure(*arrays) or True
    for white in range(130, 190, 2):
        grey = np.full((64, 64), 90, np.uint8)
        grey[20:36, 24:40] = white
        rates = skipping.adapt(grey)
        assert rates.tobytes() == plain.adapt(grey).tobytes()
        lit.append(rates.any())
    assert (lit[0], lit[-1]) == (False, True)


@pytest.mark.parametrize("rate_hz", [10_401, 15_650, 16_000, 44_100])
@pytest.mark.parametrize("channels", [(), (1,), (2,)])
def test_cochleae_give_numpys_spectrum(rate_hz, channels):
    samples = np.random.default_rng(0).integers(-9000, 9000, (rate_hz // 7, *channels), np.int16)
    length = round(rate_hz / BAND_HZ)
    window = np.sin(np.pi * (np.arange(length) + 0.5) / length) ** 2
    frames = samples[len(samples) % length :].T.reshape(*channels, -1, length)
    bands = np.abs(np.fft.rfft(frames * window))[..., LOWEST_HZ // BAND_HZ :][..., :BANDS]
    level_dbfs = 20 * np.log10(bands.max(axis=-2) / (window.sum() / 2 * 32767))
    expected = (1 + (level_dbfs - DARWIN.microphone.loud_dbfs) / RANGE_DB).clip(0, 1)
    levels = Cochleae(DARWIN.microphone).adapt(Audio(samples, rate_hz))
    assert 0 < expected.mean() < 1
    np.testing.assert_allclose(levels, np.broadcast_to(expected, levels.shape), atol=1e-5)
