import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree

from bbd_controller.analysis.neighbours import counts_within, neighbour_distances


@settings(deadline=None)
@given(st.integers(5, 600), st.integers(1, 5), st.integers(0, 3), st.integers(0, 2**32))
def test_distances_and_counts_are_those_of_a_kd_tree_even_among_ties(count, axes, digits, seed):
    points = np.random.default_rng(seed).standard_normal((count, axes)).round(digits)
    tree, distances = KDTree(points), neighbour_distances(points, 4)
    assert distances.tolist() == tree.query(points, [5], p=np.inf)[0][:, 0].tolist()
    for radii in (distances, np.nextafter(distances, 0), 9 * distances):
        counts = tree.query_ball_point(points, radii, np.inf, return_length=True)
        assert counts_within(points, radii).tolist() == counts.tolist()
