"""The protocol of `relations`, shortened, and with a planted failure."""

import numpy as np

from bbd_controller.experiments.relations.scenes import random_scene
from bbd_controller.runtime.configure import configure
from tests.support.protocols import reproduce


def test_every_claim_holds_and_every_control_fails():
    claims = reproduce("relations", samples=lambda full, quick: quick)
    assert [claim["verdict"] for claim in claims] == ["reproduced"] * 6
    assert [claim["source"] for claim in claims] == ["paper"] * 4 + ["ours"] * 2
    assert all(claim["control"] and claim["figure"] for claim in claims)


def test_lesion_of_a_transform_field_is_reported_by_all_but_the_binding_of_roles():
    claims = reproduce(
        "relations", "tuning.lesion=transform_y", samples=lambda full, quick: min(quick, 4)
    )
    assert [claim["verdict"] for claim in claims] == ["reproduced"] + ["differs"] * 5
    assert claims.about("It says where")["measured"] == "0 of 2 scenes"


def test_scenes_have_cans_on_both_sides_of_a_relations_edge():
    config = configure("relations").config
    angles_deg = np.hstack([random_scene(config, n, n % 2).deviations_deg for n in range(30)])
    assert np.histogram(angles_deg, [30, 45, 60])[0].all()
