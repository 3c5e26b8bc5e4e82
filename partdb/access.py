"""Keeps a site that is not public behind the sign-in, and any client's requests within the rate limit."""

import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase

MINUTE = 60
HEAVY = 50
"""How many requests a download, an upload or a table of predictions counts as."""


def is_within_rate(request: Any, cost: int | None = None) -> bool:
    """Counts the request. One counter a minute for each client: DRF's throttles keep every request's time."""
    cost = cost or (1 if request.method in ("GET", "HEAD", "OPTIONS") else HEAVY)
    counter = f"rate:{request.user.pk or request.META.get('REMOTE_ADDR')}:{time.time() // MINUTE:.0f}"
    cache.add(counter, 0, timeout=2 * MINUTE)
    return cache.incr(counter, cost) - cost < settings.PARTDB_API_RATE


def seconds_to_wait() -> int:
    return int(MINUTE - time.time() % MINUTE) + 1


class GuardPages(LoginRequiredMiddleware):
    """The REST API's views opt out of this. They know tokens too, and apply the same two rules themselves."""

    def process_view(
        self, request: HttpRequest, view_func: Callable[..., Any], view_args: Any, view_kwargs: Any
    ) -> HttpResponseBase | None:
        if getattr(view_func, "login_required", True) and not is_within_rate(request):
            wait = seconds_to_wait()
            return HttpResponse(f"Too many requests. Wait {wait} s.", "text/plain", 429, headers={"Retry-After": wait})
        return None if settings.PARTDB_PUBLIC else super().process_view(request, view_func, view_args, view_kwargs)
