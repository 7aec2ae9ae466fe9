import json

import pytest

from tests import golden


@pytest.mark.parametrize("case", golden.CASES, ids=golden.label)
def test_results_are_the_stored_ones(case, tmp_path):
    stored = json.loads(golden.STORED.read_text())[golden.label(case)]
    assert golden.hashes(case, tmp_path / "out") == stored
