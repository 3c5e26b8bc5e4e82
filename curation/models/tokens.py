import hashlib
import secrets

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models

PREFIX = "partdb_"
SHOWN = len(PREFIX) + 6


class Token(models.Model):
    """Lets a program use the API as its owner. Only a hash is stored, so the secret is shown once."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100, help_text="What it is for.")
    start = models.CharField(max_length=SHOWN, editable=False, help_text="Enough of the secret to tell it by.")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name

    @classmethod
    def issue(cls, user: User, name: str) -> str:
        """Make a token, and return its secret."""
        secret = PREFIX + secrets.token_hex(24)
        cls.objects.create(user=user, name=name, start=secret[:SHOWN], digest=_digest(secret))
        return secret

    @classmethod
    def owner_of(cls, secret: str) -> User | None:
        return User.objects.filter(tokens__digest=_digest(secret), is_active=True).first()


def _digest(secret: str) -> str:
    # A secret of 192 random bits cannot be guessed, so it needs no slow hash.
    return hashlib.sha256(secret.encode()).hexdigest()
