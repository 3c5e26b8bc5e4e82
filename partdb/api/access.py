"""Who may use the API, and how often."""

from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from curation.models import Token
from curation.models.roles import is_contributor
from partdb.access import is_within_rate, seconds_to_wait


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None] | None:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() not in ("bearer", "token"):
            return None
        if user := Token.owner_of(secret.strip()):
            return user, None
        raise AuthenticationFailed("This token is unknown or revoked. Make a new one at /api/v1/tokens/.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class MayRead(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        return settings.PARTDB_PUBLIC or request.user.is_authenticated


class MayContribute(BasePermission):
    message = "Only contributors and curators may do this."

    def has_permission(self, request: Request, view: Any) -> bool:
        return is_contributor(request.user)


class MayReadOrContribute(MayContribute):
    def has_permission(self, request: Request, view: Any) -> bool:
        rule = MayRead() if request.method in SAFE_METHODS else MayContribute()
        return rule.has_permission(request, view)


class RateLimit(BaseThrottle):
    """A view's `cost` says how many requests one of its own counts as."""

    def allow_request(self, request: Request, view: Any) -> bool:
        return is_within_rate(request, getattr(view, "cost", None))

    def wait(self) -> float:
        return seconds_to_wait()
