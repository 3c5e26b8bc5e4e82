"""What a curator can decide about a finding, each with one click."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from curation import editing
from curation.changes import update_records
from curation.chemistry.structures import standardise
from curation.findings.doubts import Kind, Suggestion
from curation.merging import merge
from curation.models import DescriptorSet, EditConflict, Finding, Measurement, Solute, Verification
from curation.verification.checking import mark_verified

KEEP = "keep"
_ABOUT_DESCRIPTORS = (Kind.VOLUME, Kind.ACIDITY, Kind.DESCRIPTORS)
ABOUT_STRUCTURE = (Kind.STRUCTURE, Kind.AMBIGUOUS, Kind.STEREO, Kind.TAUTOMER, Kind.FLAT, Kind.NAME)


@dataclass(frozen=True)
class Option:
    key: str
    label: str
    apply: Callable[[User, str], object]
    """Takes the curator and the reason for the history."""


def options(finding: Finding) -> dict[str, Option]:
    offered = [Option(KEEP, "Keep as it is", partial(_keep, finding))]
    for number, fields in enumerate(finding.suggestions):
        offered.append(Option(f"take-{number}", fields["label"], partial(_take, finding, Suggestion(**fields))))
    if finding.solute and finding.other_solute:
        for goes, stays in ((finding.solute, finding.other_solute), (finding.other_solute, finding.solute)):
            label = f"Merge into {stays} ({stays.cas or stays.other_id or stays.pk})"
            offered.append(Option(f"merge-{stays.pk}", label, partial(_merge, goes, stays)))
    sets = list(finding.descriptor_sets.all())
    for one in sets:
        if len(sets) > 1:
            offered.append(Option(f"prefer-{one.pk}", "Prefer this set", partial(_prefer, one)))
        offered.append(Option(f"reject-{one.pk}", "Reject this set", partial(_reject, one)))
    for measurement in finding.measurements.filter(outlier=False):
        offered.append(Option(f"outlier-{measurement.pk}", "Flag as an outlier", partial(_flag, measurement)))
    return {option.key: option for option in offered}


@transaction.atomic
def decide(finding: Finding, choice: str, *, user: User, note: str = "") -> None:
    """Raises EditConflict if the finding or its record has moved on, and ValidationError if the edit is not valid."""
    editing.require_curator(user)
    finding = Finding.objects.select_for_update().get(pk=finding.pk)
    option = options(finding).get(choice)
    if finding.state != Finding.State.OPEN or option is None:
        raise EditConflict("This finding has been decided or has changed since you opened it.")
    finding.decision = f"{option.label}. {note}".strip()
    option.apply(user, f"Finding {finding.pk} ({finding.kind}): {finding.decision}")
    finding.state = Finding.State.KEPT if choice == KEEP else Finding.State.FIXED
    finding.decided_by, finding.decided_at = user, timezone.now()
    finding.save()


def reopen(finding: Finding, *, user: User) -> None:
    editing.require_curator(user)
    finding.state = Finding.State.OPEN
    finding.save(update_fields=["state"])


def _keep(finding: Finding, user: User, reason: str) -> None:
    if finding.solute and finding.kind in (Kind.STRUCTURE, Kind.AMBIGUOUS, Kind.STEREO):
        for fields in finding.suggestions:
            _check_unchanged(finding.solute, Suggestion(**fields))
        mark_verified([finding.solute.pk], user=user, reason=reason)


def _take(finding: Finding, suggestion: Suggestion, user: User, reason: str) -> None:
    record = finding.descriptor_sets.first() if finding.kind in _ABOUT_DESCRIPTORS else finding.solute
    if record is None:
        raise EditConflict("The record has been deleted.")
    _check_unchanged(record, suggestion)
    if finding.kind == Kind.INCHIKEY:
        update_records(Solute.objects.filter(pk=record.pk), user=user, reason=reason, **suggestion.after)
    elif isinstance(record, Solute) and (twin := _twin(record, suggestion)):
        merge(record, into=twin, user=user)
    else:
        editing.edit(record, dict(suggestion.after), user=user, reason=reason)
        # Added stereo leaves the connectivity the record's own, for the next run to confirm.
        if suggestion.source and finding.kind != Kind.FLAT:
            update_records(
                Solute.objects.filter(pk=record.pk),
                user=user,
                reason=reason,
                looked_up_in=suggestion.source,
                verification=Verification.MANUAL,
            )


def _twin(solute: Solute, suggestion: Suggestion) -> Solute | None:
    """The solute on record that this one would be, once corrected."""
    inchikey = standardise(suggestion.after["entered"]).inchikey if "entered" in suggestion.after else solute.inchikey
    identity = {"inchikey": inchikey, "cas": suggestion.after.get("cas", solute.cas), "other_id": solute.other_id}
    return Solute.objects.current().filter(**identity).exclude(pk=solute.pk).first()


def _check_unchanged(record: Solute | DescriptorSet, suggestion: Suggestion) -> None:
    if any(getattr(record, name) != value for name, value in suggestion.before.items()):
        raise EditConflict(f"“{record}” has been edited since this was found. Run the checks again.")


def _merge(duplicate: Solute, into: Solute, user: User, reason: str) -> None:
    merge(duplicate, into=into, user=user)


def _prefer(chosen: DescriptorSet, user: User, reason: str) -> None:
    editing.pin(chosen, user=user, reason=reason)


def _reject(chosen: DescriptorSet, user: User, reason: str) -> None:
    editing.reject(DescriptorSet.objects.filter(pk=chosen.pk), user=user, reason=reason)


def _flag(measurement: Measurement, user: User, reason: str) -> None:
    update_records(Measurement.objects.filter(pk=measurement.pk), user=user, reason=reason, outlier=True)
