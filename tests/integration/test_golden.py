import json

import pytest

from tests.support import golden


@pytest.mark.parametrize("case", golden.CASES, ids=golden.label)
def test_results_are_the_stored_ones(case, tmp_path):
    stored = json.loads(golden.STORED.read_text()).get(golden.label(case))
    if stored is None and " on " in golden.label(case):
        pytest.skip("no hash is stored for this kind of CPU")
    assert golden.hashes(case, tmp_path / "out") == stored
