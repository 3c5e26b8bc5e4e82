"""Who may do what. Anyone signed in is a researcher; contributors propose; curators approve."""

from django.contrib.auth.models import AnonymousUser, User

CONTRIBUTORS = "Contributors"
CURATORS = "Curators"


def is_curator(user: User | AnonymousUser) -> bool:
    return user.is_active and (user.is_superuser or user.groups.filter(name=CURATORS).exists())


def is_contributor(user: User | AnonymousUser) -> bool:
    """Whether the user may propose records. Curators may."""
    return user.is_active and (user.is_superuser or user.groups.filter(name__in=[CONTRIBUTORS, CURATORS]).exists())
