import pytest

from tests.predictions import made_up


@pytest.fixture(scope="session")
def fits():
    """The outcomes behind `studied`. Pass a copy to `made_up.trained` to fit only what differs."""
    return {}


@pytest.fixture(scope="session")
def studied(sample_snapshot, fits):
    """The sample's snapshot, with made-up properties, their models and `made_up.STUDIES`. Needs no database."""
    records = made_up.with_studies(made_up.with_properties(sample_snapshot.records), *made_up.STUDIES)
    snapshot, _ = made_up.trained(sample_snapshot, records, fits)
    assert snapshot.manifest.failures == {}
    return snapshot
