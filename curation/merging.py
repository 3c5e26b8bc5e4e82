"""Merging two solutes that are one compound."""

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction

from curation.changes import update_records
from curation.chemistry.cas import cas_problem
from curation.editing import edit, require_curator
from curation.models import Solute, Status


@transaction.atomic
def merge(duplicate: Solute, *, into: Solute, user: User) -> None:
    """Move every value of `duplicate` to `into`, which also gains its names and identifiers.

    The duplicate stays on record, rejected, with its history, and each moved value's history tells of the move.
    """
    require_curator(user)
    if duplicate == into or Status.REJECTED in (duplicate.status, into.status):
        raise ValidationError("Choose two different solutes, neither of them rejected.")
    if duplicate.is_salt != into.is_salt:
        raise ValidationError("A salt's values never count for its neutral parent, so the two cannot be merged.")
    if clash := duplicate.phases.current().filter(wet__in=into.phases.current().values("wet")).first():
        raise ValidationError(f"Both are on record as solvents. Move the values in {clash} and reject it first.")
    reason = f"Merged solute {duplicate.pk} ({duplicate}) into solute {into.pk} ({into})"
    if into.descriptor_sets.filter(pinned=True).exists():
        update_records(duplicate.descriptor_sets.filter(pinned=True), user=user, reason=reason, pinned=False)
    update_records(duplicate.descriptor_sets.all(), user=user, reason=reason, solute=into)
    update_records(duplicate.measurements.all(), user=user, reason=reason, solute=into)
    update_records(duplicate.phases.all(), user=user, reason=reason, compound=into)

    # Approved values must not vanish behind a draft.
    status = Status.APPROVED if Status.APPROVED in (duplicate.status, into.status) else Status.DRAFT
    kept = {field: getattr(into, field) or getattr(duplicate, field) for field in ("name", "cas", "other_id")}
    if not into.cas and cas_problem(duplicate.cas):
        kept["cas"] = ""
    names = [
        *into.synonyms.splitlines(),
        *(getattr(duplicate, field) for field in kept),
        *duplicate.synonyms.splitlines(),
    ]
    synonyms = "\n".join(name for name in dict.fromkeys(names) if name and name not in kept.values())
    edit(duplicate, {"status": Status.REJECTED}, user=user, reason=reason)
    edit(into, {**kept, "synonyms": synonyms, "status": status}, user=user, reason=reason)
