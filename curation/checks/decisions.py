"""What a curator can decide about a finding, each with one click."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.utils import timezone

from curation.checks.queue import Kind, SuggestedEdit
from curation.checks.verification.checking import mark_verified
from curation.chemistry.structures import standardise
from curation.editing.approving import reject
from curation.editing.bulk import update_records
from curation.editing.change_sets import change_set, set_state
from curation.editing.lapsing import outdated
from curation.editing.merging import merge
from curation.editing.submitting import edit, pin
from curation.models import ChangeSet, DescriptorSet, EditConflict, Finding, Measurement, Solute, Verification
from curation.models.roles import require_curator

KEEP = "keep"
_ABOUT_DESCRIPTORS = (Kind.VOLUME, Kind.ACIDITY, Kind.DESCRIPTORS)


@dataclass(frozen=True)
class Option:
    key: str
    label: str
    apply: Callable[[User, str], object]
    """Takes the curator and the reason for the history."""
    merges: tuple[Solute, Solute] | None = None
    """The solute that goes and the one that stays, if this is a merge. That needs a confirmation."""


def options(finding: Finding) -> dict[str, Option]:
    offered = [Option(KEEP, "Keep as it is", partial(_keep, finding))]
    for number, fields in enumerate(finding.suggestions):
        suggestion = SuggestedEdit(**fields)
        if finding.solute and (twin := _twin(finding, finding.solute, suggestion)):
            label = f"{suggestion.label}: merge into {_named(twin)}, which has it"
            offered.append(_merging(f"take-{number}", label, finding.solute, twin))
        else:
            offered.append(Option(f"take-{number}", suggestion.label, partial(_take, finding, suggestion)))
    if finding.solute and finding.other_solute:
        for goes, stays in ((finding.solute, finding.other_solute), (finding.other_solute, finding.solute)):
            offered.append(_merging(f"merge-{stays.pk}", f"Merge into {_named(stays)}", goes, stays))
    sets = list(finding.descriptor_sets.all())
    for one in sets:
        if len(sets) > 1:
            offered.append(Option(f"prefer-{one.pk}", "Prefer this set", partial(_prefer, one)))
        offered.append(Option(f"reject-{one.pk}", "Reject this set", partial(_reject, one)))
    for measurement in finding.measurements.filter(outlier=False):
        offered.append(Option(f"outlier-{measurement.pk}", "Flag as an outlier", partial(_flag, measurement)))
        if finding.kind == Kind.DISPUTED and not measurement.confirmed:
            offered.append(Option(f"confirm-{measurement.pk}", "Confirm the value", partial(_confirm, measurement)))
    return {option.key: option for option in offered}


def is_outdated(finding: Finding) -> bool:
    return bool(outdated(Finding.objects.filter(pk=finding.pk)))


def decide(finding: Finding, choice: str, *, user: User, note: str = "", merge_confirmed: bool = False) -> None:
    """Raises EditConflict if the finding or its record has moved on, and ValidationError if the edit is not valid."""
    require_curator(user)
    row = Finding.objects.filter(pk=finding.pk)
    with change_set(ChangeSet.Kind.DECISION, f"Decided finding {finding.pk}: {finding}", user=user, reason=note):
        finding = row.select_for_update().get()
        if finding.state == Finding.State.LAPSED or is_outdated(finding):
            raise EditConflict(f"The records of finding {finding.pk} have changed since. Run the checks again.")
        if finding.state != Finding.State.OPEN or (option := options(finding).get(choice)) is None:
            raise EditConflict("This finding has been decided or has changed since you opened it.")
        if option.merges and not merge_confirmed:
            raise ValidationError(f"Finding {finding.pk} would merge two solutes. Decide it on its own page.")
        decision = f"{option.label}. {note}".strip()
        state = Finding.State.KEPT if choice == KEEP else Finding.State.FIXED
        set_state(row, state=state, decision=decision, decided_by_id=user.pk, decided_at=timezone.now())
        option.apply(user, f"Finding {finding.pk} ({finding.kind}): {decision}")


def reopen(finding: Finding, *, user: User, note: str = "") -> None:
    """Take back the decision to keep a finding."""
    require_curator(user)
    with change_set(ChangeSet.Kind.DECISION, f"Reopened finding {finding.pk}: {finding}", user=user, reason=note):
        if not set_state(Finding.objects.filter(pk=finding.pk, state=Finding.State.KEPT), state=Finding.State.OPEN):
            raise EditConflict("This finding has changed since you opened it.")


def _keep(finding: Finding, user: User, reason: str) -> None:
    if finding.solute and finding.kind in (Kind.STRUCTURE, Kind.AMBIGUOUS, Kind.STEREO):
        for fields in finding.suggestions:
            _check_unchanged(finding.solute, SuggestedEdit(**fields))
        mark_verified([finding.solute.pk], user=user, reason=reason)


def _take(finding: Finding, suggestion: SuggestedEdit, user: User, reason: str) -> None:
    record = finding.descriptor_sets.first() if finding.kind in _ABOUT_DESCRIPTORS else finding.solute
    if record is None:
        raise EditConflict("The record has been deleted.")
    _check_unchanged(record, suggestion)
    if finding.kind == Kind.INCHIKEY:
        update_records(Solute.objects.filter(pk=record.pk), user=user, reason=reason, **suggestion.after)
    else:
        edit(record, suggestion.after, user=user, reason=reason, confirmed=True)
        # Added stereo leaves the connectivity the record's own, for the next run to confirm.
        if suggestion.source and finding.kind != Kind.FLAT:
            update_records(
                Solute.objects.filter(pk=record.pk),
                user=user,
                reason=reason,
                looked_up_in=suggestion.source,
                verification=Verification.MANUAL,
            )


def _twin(finding: Finding, solute: Solute, suggestion: SuggestedEdit) -> Solute | None:
    """The solute on record that this one would be, once corrected."""
    if finding.kind in (*_ABOUT_DESCRIPTORS, Kind.INCHIKEY):
        return None
    inchikey = standardise(suggestion.after["entered"]).inchikey if "entered" in suggestion.after else solute.inchikey
    identity = {"inchikey": inchikey, "cas": suggestion.after.get("cas", solute.cas), "other_id": solute.other_id}
    return Solute.objects.current().filter(**identity).exclude(pk=solute.pk).order_by("status", "pk").first()


def _check_unchanged(record: Solute | DescriptorSet, suggestion: SuggestedEdit) -> None:
    if any(getattr(record, name) != value for name, value in suggestion.before.items()):
        raise EditConflict(f"“{record}” has been edited since this was found. Run the checks again.")


def _merging(key: str, label: str, goes: Solute, stays: Solute) -> Option:
    return Option(key, label, lambda user, reason: merge(goes, into=stays, user=user, reason=reason), (goes, stays))


def _named(solute: Solute) -> str:
    return f"{solute} ({solute.cas or solute.other_id or solute.pk})"


def _prefer(chosen: DescriptorSet, user: User, reason: str) -> None:
    pin(chosen, user=user, reason=reason)


def _reject(chosen: DescriptorSet, user: User, reason: str) -> None:
    reject(DescriptorSet.objects.filter(pk=chosen.pk), user=user, reason=reason)


def _flag(measurement: Measurement, user: User, reason: str) -> None:
    row = Measurement.objects.filter(pk=measurement.pk)
    update_records(row, user=user, reason=reason, outlier=True, confirmed=False)


def _confirm(measurement: Measurement, user: User, reason: str) -> None:
    update_records(Measurement.objects.filter(pk=measurement.pk), user=user, reason=reason, confirmed=True)
