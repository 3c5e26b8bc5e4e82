import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def sources():
    """The folder of published data files."""
    if not os.environ.get("PARTDB_SOURCES"):
        pytest.skip("set PARTDB_SOURCES to a folder that holds the published data sets")
    return Path(os.environ["PARTDB_SOURCES"]).resolve()
