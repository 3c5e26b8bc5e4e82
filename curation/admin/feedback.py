"""What a user types beside an action, and what admin tells them came of it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django import forms
from django.contrib import messages
from django.contrib.admin.helpers import ActionForm
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.http import HttpRequest
from django.utils import timezone
from django.utils.html import format_html

from curation.admin.display import admin_url, user_of
from curation.models import ChangeSet, EditConflict


class ReasonedActionForm(ActionForm):
    reason = forms.CharField(label="Reason:", required=False)
    shown_at = forms.CharField(
        label="", widget=forms.HiddenInput, required=False, initial=lambda: timezone.now().isoformat()
    )


def reason_given(request: HttpRequest, otherwise: str = "") -> str:
    return request.POST.get("reason", "").replace("\0", "").strip() or otherwise


@contextmanager
def refusals_shown(request: HttpRequest) -> Iterator[None]:
    """Undoes the block and tells the user why, if it breaks a rule or meets someone else's edit."""
    vars(request)["action_began"] = timezone.now()
    try:
        with transaction.atomic():
            yield
    except EditConflict as error:
        messages.error(request, str(error))
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    except IntegrityError:
        messages.error(request, "Nothing was changed, because that would put one record on record twice.")


def report_done(request: HttpRequest, text: str, changes: ChangeSet | None = None) -> None:
    """A message of success, with a link to the change set: by default, that of the last `refusals_shown` block."""
    if changes is None and (began := vars(request).get("action_began")):
        changes = ChangeSet.objects.filter(user=user_of(request), created_at__gte=began).first()
    if changes and changes.pk:
        text = format_html('{} <a href="{}">See or undo it</a>.', text, admin_url(changes, "change", changes.pk))
    messages.success(request, text)
