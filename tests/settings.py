"""partdb's own settings, in a throwaway data folder."""

import atexit
import os
import shutil
import tempfile

os.environ["PARTDB_HOME"] = tempfile.mkdtemp(prefix="partdb-test-")
atexit.register(shutil.rmtree, os.environ["PARTDB_HOME"], ignore_errors=True)

from partdb.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
