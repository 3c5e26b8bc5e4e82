import numpy as np
from scipy.sparse import csr_array

from predictions.science.brown2022.counts import count_fragments
from predictions.science.brown2022.pools import candidate_pools, true_zeros


def test_the_zero_filter_gives_up_only_the_zeros_that_it_cannot_tell_from_non_zeros():
    # Ethanol, phenol, an alcohol whose hydrogen bond is internal, and ethane.
    carbon, hydroxyl, phenolic, aliphatic_hydroxyl = [1, 1, 1, 1], [1, 1, 1, 0], [0, 1, 0, 0], [1, 0, 1, 0]
    counts = csr_array(np.array([carbon, hydroxyl, phenolic, aliphatic_hydroxyl], dtype=float))
    assert true_zeros(counts, np.array([0.37, 0.6, 0, 0])).tolist() == [False, False, False, True]
    assert true_zeros(counts, np.array([0, 0.6, 0, 0])).tolist() == [True, False, True, True]


def test_pools_hold_no_two_equal_columns_and_no_more_recursive_fragments_than_others():
    forms = [f"{'C' * n}{group}" for n in range(1, 8) for group in ("O", "N", "C(C)Cl", "c1ccccc1", "C(=O)OC(C)C")]
    table = count_fragments(forms)
    counts = table.of(forms)
    *simple, recursive = candidate_pools(counts, table.families, table.volumes, keep_zeros=False)
    offered = counts[np.concatenate([*simple, recursive])].toarray()
    assert len(np.unique(offered, axis=0)) == len(offered)
    assert 0 < len(recursive) <= sum(map(len, simple))
