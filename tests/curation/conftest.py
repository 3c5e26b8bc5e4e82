import pytest

from curation.importing import builtin
from curation.importing.loading import load_file
from curation.importing.options import Options
from curation.sources import blood_liver
from tests.conftest import insert_rows, read_rows
from tests.curation.doors import Person, another_contributor


@pytest.fixture(scope="session")
def _built_in_rows(scratch_database):
    with scratch_database(), pytest.MonkeyPatch.context() as patch:
        patch.setattr(blood_liver, "SOURCE", builtin.BUILT_IN)
        builtin.install()
        return read_rows()


@pytest.fixture
def site(_built_in_rows, db, monkeypatch):
    """The built-in records, less the blood and liver table, so that a test sees only the values that it loads."""
    monkeypatch.setattr(blood_liver, "SOURCE", builtin.BUILT_IN)
    insert_rows(_built_in_rows)


@pytest.fixture
def load(site, tmp_path):
    """Loads text as a file, approved unless told otherwise, and returns the report."""

    def run(text, name="table.csv", approve=True, dry_run=False, **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return load_file(tmp_path / name, Options(**options), approve=approve, dry_run=dry_run).report

    return run


@pytest.fixture
def curating(curator):
    return Person(curator)


@pytest.fixture
def contributing(contributor):
    return Person(contributor)


@pytest.fixture
def another(db):
    """A second contributor."""
    return Person(another_contributor())
