"""Keeps every page of a site that is not public behind the sign-in."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest
from django.http.response import HttpResponseBase


class SignInUnlessPublic(LoginRequiredMiddleware):
    """The REST API's views opt out of this, and ask for a session or a token by their own permission class."""

    def process_view(
        self, request: HttpRequest, view_func: Callable[..., Any], view_args: Any, view_kwargs: Any
    ) -> HttpResponseBase | None:
        return None if settings.PARTDB_PUBLIC else super().process_view(request, view_func, view_args, view_kwargs)
