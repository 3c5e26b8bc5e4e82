"""Gives format 1's imports and merges their change sets and its properties their meanings, and clears derived states.

Format 1 told its actions apart only by the reasons in the history, so those are read here, once.
"""

import re
from collections import defaultdict
from itertools import groupby, pairwise

from django.db import migrations
from django.db.models import F
from django.utils import timezone

RECORDS = ("Reference", "Solute", "Solvent", "DescriptorSet", "SystemParameters", "Measurement", "Citation")
MERGE = re.compile(r"Merged solute (\d+) \(.*\) into solute (\d+) \(.*\)", re.DOTALL)
ACCEPTED = re.compile(r"Proposed by \S+\. (Import \d+: .*)", re.DOTALL)
APPROVED = re.compile(r"Approved import (\d+)")
STATES_CLEARED = "States that follow from melting and boiling points are derived for each snapshot, and not stored"

LOGARITHM = {"is_logarithm": True, "round_off": 0.0105}
RATIO = {**LOGARITHM, "dimension": "RATIO", "is_partitioning": True, "assumed_error": 0.2}
OF_A_STATE = {**LOGARITHM, "depends_on_state": True}
TRANSITION = {
    "dimension": "TEMPERATURE",
    "has_temperature": False,
    "assumed_error": 5.0,
    "round_off": 0.505,
    "disagreement": 10.0,
}


def limits(*values):
    return dict(zip(("lowest", "highest", "likely_lowest", "likely_highest"), values, strict=True))


MEANINGS = {
    "log_kow": RATIO,
    "log_koa": RATIO,
    "log_kaw": RATIO,
    "log_koc": {**RATIO, "assumed_error": 0.3},
    "log_s": {**OF_A_STATE, "dimension": "SOLUBILITY", "assumed_error": 0.4, **limits(-30, 2.5, -14, 1.8)},
    "log_vp": {**OF_A_STATE, "dimension": "PRESSURE", "assumed_error": 0.2, **limits(-40, 9, -15, 7.5)},
    "mp": {**TRANSITION, **limits(-273.15, 6000, -220, 450)},
    "bp": {**TRANSITION, **limits(-273.15, 6000, -200, 650)},
    "log_p_liver": {**RATIO, "assumed_error": 0.15, **limits(-10, 10, -3, 3)},
}


def upgrade(apps, schema_editor):
    def rows(name):
        return apps.get_model("curation", name).objects.using(schema_editor.connection.alias)

    imports = {
        f"Import {batch.pk}: {batch.source or batch.file_name}": rows("ChangeSet").create(
            kind="import",
            title=f"Import {batch.pk}: {batch.source or batch.file_name}",
            user_id=batch.created_by_id,
            created_at=batch.imported_at,
            batch_id=batch.pk,
            undone=batch.undone_at is not None,
        )
        for batch in rows("ImportBatch").exclude(imported_at=None).order_by("imported_at")
    }
    merges = file_history(rows, imports)
    for reason, stored in imports.items():
        rows("Proposal").filter(reason=reason).update(batch_id=stored.batch_id)
    mark_merged(rows, merges)
    describe_properties(rows)
    begin_history_of_properties(rows, imports)
    clear_derived_states(rows)
    rows("Finding").update(checked_at=F("found_at"))


def chunks(keys):
    return (keys[start : start + 10_000] for start in range(0, len(keys), 10_000))


def file_history(rows, imports):
    """Put each history entry of an import, of its approval or of a merge under a change set. Returns the merges'."""
    by_batch = {str(stored.batch_id): stored for stored in imports.values()}
    known, merges = dict(imports), []
    for name in RECORDS:
        entries = defaultdict(list)
        columns = ("history_change_reason", "history_id", "history_date", "history_user_id")
        for reason, *entry in rows(f"Historical{name}").order_by("history_id").values_list(*columns).iterator():
            entries[reason or ""].append(entry)
        for reason, alike in entries.items():
            _, date, user = alike[0]
            if reason not in known:
                accepted, approved = ACCEPTED.fullmatch(reason), APPROVED.fullmatch(reason)
                stored = imports.get(accepted[1]) if accepted else by_batch.get(approved[1]) if approved else None
                if not (stored or MERGE.fullmatch(reason)):
                    continue
                known[reason] = rows("ChangeSet").create(
                    kind="merge" if not stored else "decision" if accepted else "approval",
                    title=reason,
                    user_id=user,
                    created_at=date,
                    batch_id=stored and stored.batch_id,
                    undone=bool(stored and stored.undone),
                )
                merges += [] if stored else [known[reason]]
            rows("ChangeSet").filter(pk=known[reason].pk, created_at__gt=date).update(created_at=date)
            for keys in chunks([key for key, *_ in alike]):
                rows(f"Historical{name}").filter(history_id__in=keys).update(change_set_id=known[reason].pk)
    return merges


def mark_merged(rows, merges):
    for merge in merges:
        gone, kept = map(int, MERGE.fullmatch(merge.title).groups())
        versions = rows("HistoricalSolute").filter(id=gone).order_by("history_id")
        if (merged := versions.filter(change_set_id=merge.pk).last()) and rows("Solute").filter(pk=kept).exists():
            since = versions.filter(history_id__gte=merged.history_id)
            if not since.exclude(status="rejected").exists():
                since.update(merged_into_id=kept)
                rows("Solute").filter(pk=gone).update(merged_into_id=kept)


def describe_properties(rows):
    """Format 1 knew what a property means by its key."""
    rows("Property").filter(key__startswith="log").update(is_logarithm=True)
    for key, meaning in MEANINGS.items():
        rows("Property").filter(key=key).update(**meaning, built_in=True)


def begin_history_of_properties(rows, imports):
    created_in = {
        key: stored
        for stored in imports.values()
        if not stored.undone
        for key in rows("ImportBatch").get(pk=stored.batch_id).summary.get("properties", [])
    }
    for values in rows("Property").order_by("pk").values():
        stored = created_in.get(values["key"])
        rows("HistoricalProperty").create(
            **values,
            history_type="+",
            history_date=stored.created_at if stored else timezone.now(),
            history_change_reason=stored.title if stored else "On record before properties had a history",
            change_set_id=stored and stored.pk,
        )


def clear_derived_states(rows):
    """An import changed a stored record's state in no other way than by deriving it."""
    cleared = None
    for name in ("Solvent", "Measurement"):
        stated = rows(name).exclude(state="")
        history = rows(f"Historical{name}").filter(id__in=stated.values("pk")).order_by("id", "history_id")
        derived, derivations = [], []
        entries = history.values_list("id", "history_id", "state", "change_set__kind", named=True)
        for key, versions in groupby(entries, lambda each: each.id):
            changes = [new for old, new in pairwise(versions) if old.state != new.state]
            derivations += [each.history_id for each in changes if each.change_set__kind == "import"]
            if changes and changes[-1].change_set__kind == "import":
                derived.append(key)
        for keys in chunks(derivations):
            rows(f"Historical{name}").filter(history_id__in=keys).update(change_set_id=None)
        for keys in chunks(derived):
            cleared = cleared or rows("ChangeSet").create(kind="check", title=STATES_CLEARED)
            rows(name).filter(pk__in=keys).update(state="", version=F("version") + 1)
            stamp = {"history_type": "~", "history_date": timezone.now(), "history_change_reason": STATES_CLEARED}
            history.bulk_create(
                history.model(**values, **stamp, change_set_id=cleared.pk)
                for values in rows(name).filter(pk__in=keys).values()
            )


class Migration(migrations.Migration):
    dependencies = [("curation", "0002_change_sets")]
    operations = [migrations.RunPython(upgrade)]
