"""Works out, from the records' histories, what it takes to reverse some change sets. It writes nothing."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from typing import Any

from django.apps import apps
from django.db.models import Model, Q

from curation.editing.approving import approved_identities
from curation.editing.change_sets import as_json
from curation.editing.queries import Version, among, version_at, versions_of
from curation.models import (
    ChangeSet,
    Finding,
    Measurement,
    Record,
    Solute,
    StateChange,
    Status,
    Versioned,
    versioned_models,
)
from curation.models.solutes import IDENTIFIERS

Values = dict[str, Any]


@dataclass
class Reversal:
    since: datetime
    """When the first of the change sets began."""
    deletions: dict[type[Versioned], set[int]] = field(default_factory=lambda: defaultdict(set))
    """The ids of the records that were added."""
    edits: dict[Versioned, Values] = field(default_factory=dict)
    """The former values of the records that were changed, the latest change first."""
    revivals: set[Versioned] = field(default_factory=set)
    """The records that were deleted, as they last stood."""
    states: dict[tuple[type[Model], int], Values] = field(default_factory=dict)
    """The former states of proposals, findings, imports and change sets."""
    obstacles: list[str] = field(default_factory=list)
    """What cannot be put back, and why. The rest of the reversal leaves it as it is."""
    needed: dict[type[Versioned], set[int]] = field(default_factory=lambda: defaultdict(set))
    """The ids of the added records that cannot be deleted, since others point to them."""
    read: list[Versioned] = field(default_factory=list)
    """The records that must not change before the reversal is applied."""
    targets: dict[tuple[type[Versioned], int], Versioned] = field(default_factory=dict)
    """What the edits and revivals point to, by model and id. Some of these are revivals themselves."""

    def leave(self, record: Versioned, why: str) -> None:
        self.edits.pop(record, None)
        self.revivals.discard(record)
        self.obstacles.append(f"{str(record._meta.verbose_name).capitalize()} {record.pk} {why}")

    def after(self, record: Versioned) -> Any:
        """A copy of the record, as the reversal leaves it."""
        edited = copy(record)
        for name, value in self.edits.get(record, {}).items():
            setattr(edited, name, value)
        self.link_up(edited)
        return edited

    def link_up(self, record: Versioned) -> None:
        """Hand the record its targets, which may not be in the database yet."""
        for link in record.foreign_keys():
            if target := self.targets.get((link.related_model, getattr(record, link.attname))):
                link.set_cached_value(record, target)


class _ChangedSince(Exception):
    def __init__(self, columns: Collection[str] = ()) -> None:
        self.columns = columns


def trace(change_sets: Sequence[ChangeSet], passed_over: Q | None = None) -> Reversal:
    """Each record's way back, taken alone. `settle` then squares them with each other.

    `passed_over` picks out the history entries of records that the caller deals with itself.
    """
    reversal, own = Reversal(min(each.created_at for each in change_sets)), {each.pk for each in change_sets}
    for model in versioned_models():
        entries = model.history.filter(change_set__in=own).order_by("-history_id")
        if passed_over and issubclass(model, Record):
            entries = entries.exclude(passed_over)
        if keys := dict.fromkeys(entries.values_list("id", flat=True)):
            _trace_records(reversal, model, keys, own)
    _trace_states(reversal, own)
    return reversal


def settle(reversal: Reversal) -> Reversal:
    """Take out of the reversal whatever would break a rule, or harm a record that it does not cover."""
    for model in versioned_models():
        _require_targets(reversal, model)
    for record in reversal.revivals:
        reversal.link_up(record)
    for model in reversed(versioned_models()):
        _keep_needed(reversal, model)
        _keep_relied_on(reversal, model)
        if issubclass(model, Record):
            _require_valid(reversal, model)
    _confirm_only_what_was_checked(reversal)
    return reversal


def _trace_records(reversal: Reversal, model: type[Versioned], keys: Collection[int], own: set[int]) -> None:
    columns = [column.attname for column in model._meta.concrete_fields if column.name != "version"]
    histories, records = versions_of(model, keys, [*columns, "version"]), model._default_manager.in_bulk(keys)
    for key in keys:
        record, versions = records.get(key), histories[key]
        now = {name: getattr(record, name) for name in columns} if record else None
        try:
            wanted = _former_values(now, versions, own, columns)
        except _ChangedSince as conflict:
            reversal.leave(record or model(**{"id": key}), _what_happened(versions, conflict.columns))
            continue
        if record is None:
            if wanted:
                reversal.revivals.add(model(**wanted, version=versions[-1]["version"] + 1))
        elif wanted is None:
            reversal.deletions[model].add(key)
            reversal.read.append(record)
        elif edits := {name: value for name, value in wanted.items() if value != getattr(record, name)}:
            reversal.edits[record] = edits


def _former_values(now: Values | None, versions: list[Version], own: set[int], columns: list[str]) -> Values | None:
    """Walks back through the versions that the change sets wrote. None stands for a record that is not there."""
    for place, version in reversed(list(enumerate(versions))):
        if version["change_set_id"] not in own:
            continue
        if (now is None) != (version["history_type"] == "-"):
            raise _ChangedSince
        if now is None:
            now = {name: version[name] for name in columns}
        elif version["history_type"] == "+":
            if edited := [name for name in columns if now[name] != version[name] and name != "verification"]:
                raise _ChangedSince(edited)
            now = None
        elif place:
            now = now | _stepped_back(now, versions[place - 1], version, columns)
    return now


def _stepped_back(now: Values, before: Version, after: Version, columns: list[str]) -> Values:
    former = {name: before[name] for name in columns if before[name] != after[name]}
    # A check's verdict on identifiers goes with them.
    loose = ["verification"] if "verification" in columns and not former.keys().isdisjoint(IDENTIFIERS) else []
    if edited := [name for name in former if name not in loose and now[name] not in (before[name], after[name])]:
        raise _ChangedSince(edited)
    return former | {name: before[name] for name in loose}


def _what_happened(versions: list[Version], columns: Collection[str]) -> str:
    if columns:
        edits = (new for old, new in pairwise(versions) if any(old[name] != new[name] for name in columns))
        latest, what = [versions[-1], *edits][-1], "changed"
    else:
        latest, what = versions[-1], "deleted" if versions[-1]["history_type"] == "-" else "restored"
    return f"has since been {what}" + (f", by change {latest['change_set_id']}." if latest["change_set_id"] else ".")


def _trace_states(reversal: Reversal, own: set[int]) -> None:
    steps: dict[str, list[StateChange]] = defaultdict(list)
    for step in StateChange.objects.filter(change_set__in=own).order_by("-pk"):
        steps[step.model].append(step)
    for label, taken in steps.items():
        model = apps.get_model(label)
        rows = model._default_manager.in_bulk({step.row_id for step in taken})
        for step in (step for step in taken if step.row_id in rows):
            wanted = reversal.states.get((model, step.row_id), {})
            now = as_json({name: getattr(rows[step.row_id], name) for name in step.after}) | wanted
            if step.after.items() <= now.items():
                reversal.states[model, step.row_id] = wanted | step.before
            elif model is not Finding:  # The checks open and close findings by themselves.
                reversal.obstacles.append(f"{model._meta.verbose_name.capitalize()} {step.row_id} has moved on since.")


def _require_targets(reversal: Reversal, model: type[Versioned]) -> None:
    """A record cannot point again to one that has been deleted or merged."""
    for link in model.foreign_keys():
        pointing = [(record, vars(record)) for record in reversal.revivals] + list(reversal.edits.items())
        wanted = {
            record: key for record, values in pointing if type(record) is model and (key := values.get(link.attname))
        }
        targets = link.related_model._default_manager.in_bulk(set(wanted.values()))
        targets |= {record.pk: record for record in reversal.revivals if type(record) is link.related_model}
        reversal.targets |= {(link.related_model, key): target for key, target in targets.items()}
        for record, key in wanted.items():
            target = f"{link.related_model._meta.verbose_name} {key}"
            if key not in targets:
                reversal.leave(record, f"needs {target}, which has been deleted.")
            elif _stays_merged(reversal, targets[key]):
                reversal.leave(record, f"needs {target}, which has been merged into another.")


def _stays_merged(reversal: Reversal, record: Versioned) -> bool:
    return isinstance(record, Solute) and bool(
        reversal.edits.get(record, {}).get("merged_into_id", record.merged_into_id)
    )


def _pointers_after(reversal: Reversal, link: Any, targets: set[int]) -> Iterator[tuple[int, int]]:
    """Each row that will point to one of the targets by this field, as its id and the target's."""
    if not targets:
        return iter(())
    edits = {record.pk: values for record, values in reversal.edits.items() if type(record) is link.model}
    pointing = {
        key: target
        for chunk in among(link.model._default_manager.all(), link.attname, targets)
        for key, target in chunk.values_list("pk", link.attname)
    }
    pointing |= {key: values[link.attname] for key, values in edits.items() if link.attname in values}
    pointing |= {each.pk: getattr(each, link.attname) for each in reversal.revivals if type(each) is link.model}
    deleted = reversal.deletions[link.model]
    return ((key, target) for key, target in pointing.items() if target in targets and key not in deleted)


def _keep_needed(reversal: Reversal, model: type[Versioned]) -> None:
    # Pointers within the model come last, since the others decide which of its rows stay.
    for link in sorted(model.pointers(), key=lambda link: link.model is model):
        needed = {target for _, target in _pointers_after(reversal, link, reversal.deletions[model])}
        reversal.needed[model] |= needed
        reversal.deletions[model] -= needed


def _keep_relied_on(reversal: Reversal, model: type[Versioned]) -> None:
    """Making a record a draft again, or merging it again, must not hide what has come to rest on it meanwhile."""
    edited = {record.pk: (record, values) for record, values in reversal.edits.items() if type(record) is model}
    unapproved = {
        key
        for key, (record, values) in edited.items()
        if values.get("status") == Status.DRAFT and vars(record)["status"] == Status.APPROVED
    }
    merged = {key for key, (_, values) in edited.items() if values.get("merged_into_id")}
    relied_on = set()
    for link in (link for link in model.pointers() if link.editable and issubclass(link.model, Record)):
        relied_on |= {target for _, target in _pointers_after(reversal, link, merged)}
        pointing = dict(_pointers_after(reversal, link, unapproved))
        histories = versions_of(link.model, pointing, ["status", link.attname])
        for key, pointer in link.model._default_manager.in_bulk(pointing).items():
            then = version_at(histories[key], reversal.since)
            rested_then = then and (then["status"], then[link.attname]) == (Status.APPROVED, pointing[key])
            if reversal.after(pointer).status == Status.APPROVED and not rested_then:
                relied_on.add(pointing[key])
    for key in sorted(relied_on):
        reversal.leave(edited[key][0], "has records resting on it that came later, and they would be hidden.")


def _require_valid(reversal: Reversal, model: type[Record]) -> None:
    outcomes: dict[Any, Record] = {record: reversal.after(record) for record in reversal.edits if type(record) is model}
    outcomes |= {record: record for record in reversal.revivals if isinstance(record, model)}
    changing = {record.pk for record in outcomes} | reversal.deletions[model]
    identified = [each for each in outcomes.values() if each.status == Status.APPROVED and each.identities()]
    taken = {key: twin for key, twin in approved_identities(identified).items() if twin.pk not in changing}
    for record, outcome in outcomes.items():
        twins = [taken[key] for key in outcome.identities() if key in taken and outcome.status == Status.APPROVED]
        if twins:
            reversal.leave(record, f"would be the twin of {model._meta.verbose_name} {twins[0].pk}.")
        elif _sets_a_value(reversal.edits.get(record)) and (problems := outcome.impossible_values()):
            reversal.leave(record, f"cannot be as it was. {' '.join(problems.values())}")


def _confirm_only_what_was_checked(reversal: Reversal) -> None:
    """A measurement stays confirmed, or is so again, only as it stood when a curator confirmed it."""
    for record, edits in list(reversal.edits.items()):
        if isinstance(record, Measurement) and (outcome := reversal.after(record)).confirmed:
            statement = {name: getattr(outcome, name) for name in Measurement.STATEMENT}
            if not outcome.outlier and record.history.filter(confirmed=True, **statement).exists():
                continue
            if "confirmed" in edits:
                reversal.leave(record, "has since been changed or flagged, so it cannot be confirmed again.")
            else:
                edits["confirmed"] = False


def _sets_a_value(edits: Values | None) -> bool:
    """Whether these edits, or a revival if there are none, store a number or approve one."""
    return edits is None or edits.get("status") == Status.APPROVED or float in map(type, edits.values())
