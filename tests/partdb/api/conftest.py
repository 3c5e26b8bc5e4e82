import pytest
from django.core.cache import cache
from rest_framework.test import APIClient

from curation.models import Token


class Api(APIClient):
    """A client under /api/v1/ that sends JSON, with a user's token if one is given."""

    default_format = "json"

    def __init__(self, user=None):
        super().__init__()
        if user:
            self.credentials(HTTP_AUTHORIZATION=f"Bearer {Token.issue(user, 'test')}")

    def generic(self, method, path, *arguments, **options):
        return super().generic(method, path if path[0] in "/h" else f"/api/v1/{path}", *arguments, **options)


@pytest.fixture
def api(sample_site):
    """`api()` is an anonymous client, and `api(user)` is that user's."""
    cache.clear()
    return Api
