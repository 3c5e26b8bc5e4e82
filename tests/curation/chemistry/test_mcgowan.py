import pytest

from curation.chemistry.mcgowan import mcgowan_volume

# Abraham's values, as compiled by Brown 2022.
PUBLISHED = {
    "C": 0.2495,
    "O": 0.1673,
    "c1ccccc1": 0.7164,
    "[H][H]": 0.1086,
    "FS(F)(F)(F)(F)F": 0.4643,
    "II": 0.625,
    "[Kr]": 0.246,
    "C[Sn](C)(C)C": 1.0431,
    "C[Hg]C": 0.6648,
    "CC[Pb](CC)(CC)CC": 1.6476,
}


def test_the_volumes_are_the_published_ones():
    assert mcgowan_volume(list(PUBLISHED)) == pytest.approx(list(PUBLISHED.values()), abs=3e-4)
