"""Merging two solutes that are one compound."""

from collections.abc import Mapping

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError

from curation.chemistry.cas import cas_problem
from curation.chemistry.comparison import leaves_stereo_open
from curation.editing.bulk import apply_edits, require_unchanged, update_records
from curation.editing.change_sets import Kind, change_set
from curation.editing.handing_over import move_pointers
from curation.editing.submitting import edit
from curation.models import ImportBatch, Solute, Status
from curation.models.roles import require_curator


def check_merge(duplicate: Solute, into: Solute) -> None:
    """Raises ValidationError if the two cannot be merged."""
    if duplicate == into or Status.REJECTED in (duplicate.status, into.status):
        raise ValidationError("Choose two different solutes, neither of them rejected.")
    if duplicate.is_salt != into.is_salt:
        raise ValidationError("A salt's values never count for its neutral parent, so the two cannot be merged.")
    if clash := duplicate.phases.current().filter(wet__in=into.phases.current().values("wet")).first():
        raise ValidationError(f"Both are on record as solvents. Move the values in {clash} and reject it first.")


def doubts_about_merge(duplicate: Solute, into: Solute) -> list[str]:
    """What speaks for their being two compounds, for a curator to read before confirming."""
    doubts = []
    if duplicate.form != into.form:
        doubts.append("Their structures differ. Merge them only if the one that goes is drawn wrongly.")
    elif duplicate.inchikey != into.inchikey:
        doubts.append("They differ in stereo or isotopes. Cis and trans isomers have different properties.")
    elif leaves_stereo_open(into.smiles):
        doubts.append("Their structure is drawn flat, so they may be stereoisomers, with different properties.")
    if duplicate.cas and into.cas and duplicate.cas != into.cas:
        doubts.append(f"Their CAS numbers differ: {duplicate.cas} and {into.cas}.")
    return doubts


def merge(duplicate: Solute, *, into: Solute, user: User, reason: str = "") -> None:
    """Move every value of `duplicate` to `into`, which also gains its names and identifiers.

    The duplicate stays on record, rejected, with its history. Raises EditConflict if either has changed since it
    was read.
    """
    require_curator(user)
    with change_set(Kind.MERGE, _title(duplicate, into), user=user, reason=reason):
        why = _hand_over(duplicate, into, user, reason)
        edit(into, merged_values(duplicate, into), user=user, reason=why)


def merge_by_rule(
    duplicate: Solute, *, into: Solute, values: Mapping[str, str], reason: str, batch: ImportBatch | None
) -> None:
    """As `merge`, for two approved solutes that a rule finds to be one. `into` also gets the `values`."""
    with change_set(Kind.MERGE, _title(duplicate, into), user=None, reason=reason, batch=batch):
        why = _hand_over(duplicate, into, None, reason)
        values = {**merged_values(duplicate, into), **values}
        if (
            Solute.objects.approved()
            .exclude(pk=into.pk)
            .filter(**{name: values.get(name, getattr(into, name)) for name in ("inchikey", "cas", "other_id")})
        ):
            raise ValidationError("A third solute has the structure and the identifiers that this one would get.")
        apply_edits({into: values}, user=None, reason=why)
    into.refresh_from_db()


def _title(duplicate: Solute, into: Solute) -> str:
    return f"Merged solute {duplicate.pk} ({duplicate}) into solute {into.pk} ({into})"


def _hand_over(duplicate: Solute, into: Solute, user: User | None, reason: str) -> str:
    """Move the values and reject the duplicate. Returns the reason for the history."""
    require_unchanged([duplicate, into])
    check_merge(duplicate, into)
    why = ". ".join(filter(None, (_title(duplicate, into), reason)))
    move_pointers(duplicate, to=into, user=user, reason=why)
    gone = Solute.objects.filter(pk=duplicate.pk)
    update_records(gone, user=user, reason=why, status=Status.REJECTED, merged_into=into)
    return why


def merged_values(duplicate: Solute, into: Solute) -> dict[str, str]:
    """The name, identifiers, synonyms and status that `into` has after the merge."""
    kept = {field: getattr(into, field) or getattr(duplicate, field) for field in ("name", "cas", "other_id")}
    if not into.cas and cas_problem(duplicate.cas):
        kept["cas"] = ""
    names = [
        *into.synonyms.splitlines(),
        *(getattr(duplicate, field) for field in kept),
        *duplicate.synonyms.splitlines(),
    ]
    synonyms = "\n".join(name for name in dict.fromkeys(names) if name and name not in kept.values())
    # Approved values must not vanish behind a draft.
    status = Status.APPROVED if Status.APPROVED in (duplicate.status, into.status) else Status.DRAFT
    return {**kept, "synonyms": synonyms, "status": status}
