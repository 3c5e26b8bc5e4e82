"""Two contributors and a curator import, edit, approve, merge, delete and undo at random.

PARTDB_SEQUENCES=200 tries more sequences than usual.
"""

import os
import random
from collections import Counter
from contextlib import suppress
from itertools import count

from django.core.exceptions import PermissionDenied, ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import IntegrityError, connection, transaction

from curation.editing import approving, deleting, merging, proposals, submitting, undoing
from curation.importing import requests
from curation.importing.commit.undoing import undo as undo_import
from curation.importing.options import Options
from curation.models import (
    ChangeSet,
    Citation,
    DescriptorSet,
    EditConflict,
    ImportBatch,
    Measurement,
    Proposal,
    Reference,
    Solute,
    Solvent,
)
from curation.tasks import run_imports
from tests.curation.doors import another_contributor, everything

SEQUENCES, STEPS = int(os.environ.get("PARTDB_SEQUENCES", 8)), 45
COMPOUNDS = ("CCO,", "CCO,64-17-5", "CC=CC,590-18-1", "CC=CC,624-64-6")
TABLES = (("mp", "", Measurement), ("L", "", DescriptorSet), ("log_k,solvent", ",CCCCCC", Measurement))
NUMBER = {Measurement: "value", DescriptorSet: "L"}


def values(rows_of):
    """All that a reader would see of each value."""
    return {
        (model, *row)
        for model, number in NUMBER.items()
        for row in rows_of(model).values_list("pk", number, "solute__smiles", "reference__citation")
    }


def state():
    return everything(), list(Proposal.objects.order_by("pk").values_list("state"))


class Sequence:
    """One run of random actions, with the rules checked after each."""

    def __init__(self, seed, curator, contributors):
        self.random, self.curator, self.users = random.Random(seed), curator, [curator, *contributors]
        self.first, self.since = everything(), ChangeSet.objects.first().pk
        self.acknowledged, self.fresh_values = set(), count(6, 0.125)

    def step(self):
        """Returns the name of the action, if it changed something."""
        (action,) = self.random.choices(list(WEIGHTS), list(WEIGHTS.values()))
        user = self.curator if action in CURATORS_ACTIONS else self.random.choice(self.users)

        def not_the_users():
            drafts = values(lambda model: model.objects.filter(status="draft").exclude(created_by=user))
            return values(lambda model: model.objects.approved()), drafts

        before, protected = state(), not_the_users()
        try:
            action(self, user)
        except (EditConflict, PermissionDenied, ValidationError):
            assert state() == before, "a refused action changes nothing"
        connection.check_constraints()
        if user != self.curator or action in APPROVING_NOTHING:
            assert not_the_users() == protected, "no approved value changes without an approval, nor another's draft"
        for model, key, value in self.acknowledged:
            assert model.history.filter(id=key, **{NUMBER.get(model, "value"): value}).exists()
            assert model.objects.filter(pk=key).exists() or model.history.filter(id=key, history_type="-").exists()
        return action.__name__ if state() != before else None

    def undo_everything(self):
        for changes in list(ChangeSet.objects.filter(pk__gt=self.since).order_by("-pk")):
            if changes.kind == "import":
                assert undo_import(changes.batch, self.curator).obstacles == []
            else:
                undoing.undo(changes, user=self.curator)
        assert everything() == self.first

    def one_of(self, rows):
        """Records that were built in are left alone."""
        listed = list((rows.exclude(created_by=None) if hasattr(rows.model, "created_by") else rows).order_by("pk"))
        if not listed:
            raise ValidationError("There is none.")
        return self.random.choice(listed)

    def just_one_of(self, *models, visible_to):
        model = self.random.choice(models)
        return model.objects.filter(pk=self.one_of(model.objects.visible_to(visible_to)).pk)

    def load_drafts(self, user, approve=False):
        choice = self.random.choice
        header, phases, model = choice(TABLES)
        rows = [(choice(COMPOUNDS), choice(["", "A", "doi:10.1000/b"]), choice([1, 3, 5])) for _ in range(3)]
        text = f"smiles,cas,reference,{header}\n" + "".join("{},{},{}".format(*row) + f"{phases}\n" for row in rows)
        file, options = SimpleUploadedFile("results.csv", text.encode()), Options(replace=choice([True, False]))
        batch = requests.submit_file(file, user=user, approve=approve, options=options)
        run_imports()
        batch.refresh_from_db()
        assert batch.error == ""
        for verdict in batch.summary["examples"]:
            value = rows[int(verdict["row"].split()[-1]) - 2][-1]
            if verdict["outcome"] in ("new", "republished"):
                kind = Citation if verdict["outcome"] == "republished" else model
                self.acknowledged.add((kind, kind.objects.get(batch=batch, row=verdict["row"]).pk, value))
            elif "Proposed" in verdict["reason"]:
                assert value in [each.after.get(NUMBER[model]) for each in Proposal.objects.filter(state="open")]
            elif verdict["outcome"] == "changed" and "→" in verdict["reason"]:
                written = model.history.filter(change_set__batch=batch, **{NUMBER[model]: value})
                self.acknowledged.add((model, written.latest().id, value))

    def load_approved(self, user):
        self.load_drafts(user, approve=True)

    def correct(self, user):
        record, value = self.just_one_of(*NUMBER, visible_to=user).get(), next(self.fresh_values)
        outcome = submitting.edit(record, {NUMBER[type(record)]: value}, user=user, reason="", confirmed=True)
        if isinstance(outcome, Proposal):
            assert Proposal.objects.get(pk=outcome.pk).after == {NUMBER[type(record)]: value}
        else:
            self.acknowledged.add((type(record), record.pk, value))

    def redraw(self, user):
        drawing = {"entered": self.random.choice(["CCO", "CC=CC", "CCN"])}
        submitting.edit(self.just_one_of(Solute, visible_to=user).get(), drawing, user=user, reason="")

    def approve(self, user):
        with suppress(IntegrityError):  # A rejected record that has an approved twin. Admin puts that into words.
            approving.approve(self.just_one_of(*NUMBER, Solute, visible_to=user), user=user)

    def reject(self, user):
        approving.reject(self.just_one_of(*NUMBER, Solute, visible_to=user), user=user)

    def approve_import(self, user, ask=requests.approve_batch):
        ask(batch := self.one_of(requests.visible_batches(user).filter(undone_at=None)), user=user)
        run_imports()
        assert "Error" not in ImportBatch.objects.get(pk=batch.pk).error

    def undo_import(self, user):
        self.approve_import(user, ask=requests.undo_batch)

    def accept(self, user):
        proposals.accept(self.one_of(Proposal.objects.filter(state="open")), user=user)

    def withdraw(self, user):
        proposals.withdraw(self.one_of(proposals.visible_proposals(user).filter(state="open")), user=user)

    def merge(self, user):
        merging.merge(self.one_of(Solute.objects.current()), into=self.one_of(Solute.objects.current()), user=user)

    def delete(self, user):
        deleting.delete(
            self.just_one_of(*NUMBER, *NUMBER, Citation, Solute, Solvent, Reference, visible_to=user), user=user
        )

    def undo(self, user):
        standing = undoing.visible_change_sets(user).filter(pk__gt=self.since, undone=False).exclude(kind="import")
        undoing.undo(self.one_of(standing), user=user)


WEIGHTS = {
    Sequence.load_drafts: 6,
    Sequence.load_approved: 2,
    Sequence.correct: 4,
    Sequence.redraw: 2,
    Sequence.approve: 3,
    Sequence.reject: 1,
    Sequence.approve_import: 2,
    Sequence.undo_import: 2,
    Sequence.accept: 2,
    Sequence.withdraw: 2,
    Sequence.merge: 2,
    Sequence.delete: 3,
    Sequence.undo: 6,
}
CURATORS_ACTIONS = {
    *(Sequence.load_approved, Sequence.approve, Sequence.reject),
    *(Sequence.approve_import, Sequence.accept, Sequence.merge),
}
APPROVING_NOTHING = {Sequence.load_drafts, Sequence.withdraw}


def test_nothing_is_lost_nothing_changes_unapproved_and_everything_can_be_undone(site, curator, contributor):
    contributors, effective = [contributor, another_contributor()], Counter()
    for seed in range(SEQUENCES):
        print("Sequence", seed)  # pytest shows this when the test fails.
        with transaction.atomic():
            sequence = Sequence(seed, curator, contributors)
            effective.update(sequence.step() for _ in range(STEPS))
            sequence.undo_everything()
            transaction.set_rollback(True)
    print(effective)
    assert effective.keys() >= {action.__name__ for action in WEIGHTS}
