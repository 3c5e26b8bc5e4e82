"""What a new site needs before anyone can use it."""

import logging
import secrets
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User

from partdb.operations.supervisor import Supervisor

logger = logging.getLogger(__name__)

ADMIN = "admin"
LOAD_ATTEMPTS = 3
LEFT_TO_WORKERS = 75
"""The exit code of `init` when it did all but fetch some sources. It is EX_TEMPFAIL of sysexits.h."""


def unfinished_marker() -> Path:
    """Return the file that exists for as long as the first start has sources left to load."""
    return settings.PARTDB_HOME / "first-start-unfinished"


def load_first_sources(supervisor: Supervisor) -> None:
    """Load the default sources in a child process, which skips those that are loaded, and again if it crashes."""
    for attempt in range(1, LOAD_ATTEMPTS + 1):
        if (code := supervisor.run(["init", "--no-train"])) is None:
            return
        if code in (0, LEFT_TO_WORKERS):
            unfinished_marker().unlink(missing_ok=True)
            return
        when = "now" if attempt < LOAD_ATTEMPTS else "at the next start"
        logger.error("Loading the default sources ended with exit code %d. It carries on %s.", code, when)


def create_admin() -> str | None:
    """Create the first account unless there is an administrator. Returns the one message that shows its password."""
    if User.objects.filter(is_superuser=True).exists() or User.objects.filter(username=ADMIN).exists():
        return None
    password = secrets.token_urlsafe(12)
    User.objects.create_superuser(ADMIN, password=password)
    return (
        f"Created the account “{ADMIN}”, with the password: {password}\n"
        f"It is shown only this once. To set another: partdb changepassword {ADMIN}"
    )


def install_built_ins() -> None:
    from curation.importing import builtin
    from predictions.studies.site import paper_studies

    builtin.install()
    paper_studies.install()
