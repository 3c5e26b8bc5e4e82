"""Who may do what. Anyone signed in is a researcher; contributors propose; curators approve."""

from typing import Any

from django.apps import apps
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import AnonymousUser, Group, Permission, User
from django.core.exceptions import PermissionDenied

CONTRIBUTORS = "Contributors"
CURATORS = "Curators"

_CURATED_APPS = ("curation", "predictions")
_RECORDS = (
    "solute",
    "solvent",
    "component",
    "descriptorset",
    "systemparameters",
    "measurement",
    "citation",
    "reference",
)
# These open the screens. Which rows a contributor sees and changes there is up to `curation.editing`.
_CONTRIBUTOR_PERMISSIONS = [
    *(f"{verb}_{model}" for model in _RECORDS for verb in ("view", "add", "change", "delete")),
    *("view_property", "view_proposal", "view_changeset", "view_importbatch", "add_importbatch"),
]


def is_curator(user: User | AnonymousUser) -> bool:
    return user.is_active and (user.is_superuser or CURATORS in _group_names(user))


def is_contributor(user: User | AnonymousUser) -> bool:
    """Whether the user may propose records. Curators may."""
    return is_curator(user) or (user.is_active and CONTRIBUTORS in _group_names(user))


def require_curator(user: User) -> None:
    if not is_curator(user):
        raise PermissionDenied("Only a curator may do this.")


def _group_names(user: User | AnonymousUser) -> set[str]:
    # Kept on the user, as Django keeps permissions, so that a request asks once.
    if "_group_names" not in user.__dict__:
        user.__dict__["_group_names"] = set(user.groups.values_list("name", flat=True))
    return user.__dict__["_group_names"]


def create_groups(**_: Any) -> None:
    """Make sure that both groups exist with their permissions. An administrator's additions stay."""
    for label in _CURATED_APPS:
        create_permissions(apps.get_app_config(label), verbosity=0)
    permissions = Permission.objects.filter(content_type__app_label__in=_CURATED_APPS)
    for name, granted in (
        (CURATORS, permissions.exclude(content_type__model__startswith="historical")),
        (CONTRIBUTORS, permissions.filter(codename__in=_CONTRIBUTOR_PERMISSIONS)),
    ):
        Group.objects.get_or_create(name=name)[0].permissions.add(*granted)


def admit_to_admin(instance: User | Group, action: str, pk_set: set[int] | None, **_: Any) -> None:
    """Both roles work in admin, so joining either group makes a user staff."""
    instance.__dict__.pop("_group_names", None)
    if action == "post_add":
        joined = User.objects.filter(pk__in=[instance.pk] if isinstance(instance, User) else pk_set or ())
        admitted = joined.filter(groups__name__in=[CONTRIBUTORS, CURATORS]).update(is_staff=True)
        if admitted and isinstance(instance, User):
            instance.is_staff = True
