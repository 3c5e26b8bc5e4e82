"""Who may use the API, and how often."""

import time
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.cache import cache
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from curation.models import Token
from curation.roles import is_contributor

MINUTE = 60
HEAVY = 50
"""How many requests a download, an upload or a table of predictions counts as."""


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
    """One counter a minute for each client. DRF's throttles keep every request's time, which is slow at this rate."""

    def allow_request(self, request: Request, view: Any) -> bool:
        client = request.user.pk or request.META.get("REMOTE_ADDR")
        counter = f"api-rate:{client}:{time.time() // MINUTE:.0f}"
        cache.add(counter, 0, timeout=2 * MINUTE)
        cost = getattr(view, "cost", 1 if request.method in SAFE_METHODS else HEAVY)
        return cache.incr(counter, cost) - cost < settings.PARTDB_API_RATE

    def wait(self) -> float:
        return MINUTE - time.time() % MINUTE
