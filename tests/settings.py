"""partdb's own settings, in a throwaway data folder, on the database and broker that the environment names."""

import atexit
import os
import shutil
import tempfile

_HOME = tempfile.mkdtemp(prefix="partdb-test-")
atexit.register(shutil.rmtree, _HOME, ignore_errors=True)
os.environ |= {
    "PARTDB_HOME": _HOME,
    "PARTDB_SECRET_KEY": "for tests " * 6,
    "PARTDB_PUBLIC": "yes",
    "PARTDB_HTTPS": "no",
}
# No test reaches an outside service. Those that need one start a stand-in.
os.environ |= {"PARTDB_PUBCHEM_URL": "", "PARTDB_CROSSREF_URL": ""}

from partdb.settings import *  # noqa: E402, F403
from partdb.settings import DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, as in real use: threads and live servers cannot share a database in memory safely.
    DATABASES["default"]["TEST"] = {"NAME": f"{_HOME}/test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
