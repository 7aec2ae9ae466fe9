import zipfile

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bbd_controller.core.arrays import MAX_UNPACKED_BYTES
from bbd_controller.core.brain_file import BrainFile, load_brain, save_brain
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import share_dir
from tests.support.helpers import phonotaxis, random_kuramoto

SHIPPED = share_dir() / "config/brains/phonotaxis.npz"
WHOLE = load_brain(SHIPPED)


def same(one, other):
    return one.header == other.header and all(
        np.array_equal(one.arrays.get(name), array) for name, array in other.arrays.items()
    )


def test_saved_brain_loads_whole(tmp_path):
    brain = random_kuramoto(5, seed=0, halting_units=2)
    save_brain(tmp_path / "brain", brain)
    assert same(load_brain(tmp_path / "brain"), brain)
    assert [path.name for path in tmp_path.iterdir()] == ["brain"]


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, SHIPPED.stat().st_size - 1), st.integers(1, 255), st.booleans())
def test_cut_or_altered_file_is_refused_unless_the_brain_is_intact(tmp_path, at, flip, cut):
    data = bytearray(SHIPPED.read_bytes())
    data[at] ^= flip
    (tmp_path / "brain.npz").write_bytes(data[:at] if cut else data)
    try:
        loaded, _ = phonotaxis("brain=brain.npz").load(0)
    except UserError:
        return
    assert same(loaded, WHOLE)


@pytest.mark.parametrize(
    ("header", "arrays", "message"),
    [
        ({"format_version": 2}, {}, "format version 2"),
        ({"family": "os:system"}, {}, "unknown brain family"),
        ({}, {"frequency_radps": np.array([1, np.nan, 1, 1])}, "finite numbers"),
        ({}, {"coupling_radps": np.zeros((3, 3))}, r"shape \(5, 5\)"),
        ({}, {"readout": np.array([print], object)}, "not a brain file"),
    ],
)
def test_wrong_content_is_named(tmp_path, header, arrays, message):
    brain = BrainFile(WHOLE.header.model_copy(update=header), WHOLE.arrays | arrays)
    save_brain(tmp_path / "brain.npz", brain)
    with pytest.raises(UserError, match=message):
        phonotaxis("brain=brain.npz").load(0)


def test_brain_for_other_channels_is_refused(tmp_path):
    save_brain(tmp_path / "brain.npz", random_kuramoto(4, seed=0, inputs=1, outputs=2))
    with pytest.raises(UserError, match=r"has sense\[1\] .* inputs, .* offer are range_rate\[1\]"):
        phonotaxis("brain=brain.npz").load(0)


def test_archive_that_unpacks_past_the_limit_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "big", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("header.npy", bytes(MAX_UNPACKED_BYTES + 1))
    with pytest.raises(UserError, match="unpacks to over 256 MiB"):
        load_brain(tmp_path / "big")
