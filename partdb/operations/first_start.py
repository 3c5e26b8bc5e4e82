"""What a new site needs before anyone can use it."""

import secrets
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User

ADMIN = "admin"


def unfinished_marker() -> Path:
    """Return the file that exists for as long as the first start has sources left to load."""
    return settings.PARTDB_HOME / "first-start-unfinished"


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
    from curation import builtin
    from predictions import paper_studies

    builtin.install()
    paper_studies.install()
