"""Two contributors and a curator import, edit, approve, merge, delete and undo at random."""

from contextlib import contextmanager, suppress
from itertools import count

from django.core.exceptions import PermissionDenied, ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import IntegrityError, connection, transaction
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from curation.editing import approving, deleting, merging, proposals, submitting, undoing
from curation.importing import requests
from curation.importing.options import Options
from curation.importing.undoing import undo as undo_import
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

COMPOUNDS = ("CCO,", "CCO,64-17-5", "CC=CC,590-18-1", "CC=CC,624-64-6")
TABLES = {
    "smiles,cas,reference,mp": "{},{},{}",
    "smiles,cas,reference,L": "{},{},{}",
    "smiles,cas,reference,log_k,solvent": "{},{},{},CCCCCC",
}
NUMBER = {Measurement: "value", DescriptorSet: "L"}
CURATOR = 0

people, choice = st.integers(0, 2), st.integers(0, 99)
rows = st.lists(
    st.tuples(st.sampled_from(COMPOUNDS), st.sampled_from(["", "A", "doi:10.1000/b"]), st.sampled_from([1, 3, 5])),
    min_size=1,
    max_size=3,
)


def approved_values():
    """All that researchers would see of each value."""
    return {
        (model.__name__, *row)
        for model, number in NUMBER.items()
        for row in model.objects.approved().values_list(
            "pk", number, "solute__smiles", "solute__cas", "reference__citation"
        )
    }


def drafts_of_others(user):
    return {
        (model.__name__, *row)
        for model, number in NUMBER.items()
        for row in model.objects.filter(status="draft")
        .exclude(created_by=user)
        .values_list("pk", number, "solute__smiles")
    }


class Curation(RuleBasedStateMachine):
    users = ()
    succeeded = set()
    """Over all runs, the kinds of action that changed something."""

    def __init__(self):
        super().__init__()
        self.savepoint = transaction.savepoint()
        self.first, self.since = everything(), ChangeSet.objects.first().pk
        self.acknowledged, self.fresh_values = set(), count(6, 0.125)

    def one_of(self, rows, place):
        """Rows that were built in are left alone."""
        if hasattr(rows.model, "created_by"):
            rows = rows.exclude(created_by=None)
        listed = list(rows.order_by("pk"))
        if not listed:
            raise ValidationError("There is none.")
        return listed[place % len(listed)]

    @contextmanager
    def acting(self, action, who, approves=False):
        """An action may be refused, but only in the ways that the doors put into words, and then changes nothing."""
        user, before, approved = self.users[who], everything(), approved_values()
        others, states = drafts_of_others(user), list(Proposal.objects.values_list("state"))
        try:
            with transaction.atomic():
                yield user
        except (EditConflict, PermissionDenied, ValidationError):
            assert everything() == before
        connection.check_constraints()
        if everything() != before or list(Proposal.objects.values_list("state")) != states:
            self.succeeded.add(action)
        if not (who == CURATOR and approves):
            assert approved_values() == approved
            assert drafts_of_others(user) == others
        for model, key, value in self.acknowledged:
            column = NUMBER.get(model, "value")
            assert model.history.filter(id=key, **{column: value}).exists()
            assert model.objects.filter(pk=key).exists() or model.history.filter(id=key, history_type="-").exists()

    @initialize(tables=st.lists(st.tuples(people, st.sampled_from(list(TABLES)), rows), min_size=3, max_size=3))
    def begin_with_something(self, tables):
        for who, header, cells in tables:
            self.load(who, header, cells, approve=True, replace=False)

    @rule(who=people, header=st.sampled_from(list(TABLES)), cells=rows, approve=st.booleans(), replace=st.booleans())
    def load(self, who, header, cells, approve, replace):
        text = "\n".join([header, *(TABLES[header].format(*row) for row in cells)])
        approve = approve and who == CURATOR
        with self.acting("import", who, approve) as user:
            file = SimpleUploadedFile("results.csv", text.encode())
            batch = requests.submit_file(file, user=user, approve=approve, options=Options(replace=replace))
            run_imports()
            batch.refresh_from_db()
            assert batch.error == ""
            model = DescriptorSet if header.endswith("L") else Measurement
            for verdict in batch.summary["examples"]:
                value = cells[int(verdict["row"].split()[-1]) - 2][-1]
                if verdict["outcome"] in ("new", "republished"):
                    kind = Citation if verdict["outcome"] == "republished" else model
                    self.acknowledged.add((kind, kind.objects.get(batch=batch, row=verdict["row"]).pk, value))
                elif "Proposed" in verdict["reason"]:
                    assert value in [each.after.get(NUMBER[model]) for each in Proposal.objects.filter(state="open")]
                elif "→" in verdict["reason"]:
                    written = model.history.filter(change_set__batch=batch, **{NUMBER[model]: value})
                    self.acknowledged.add((model, written.latest().id, value))

    @rule(who=people, model=st.sampled_from(list(NUMBER)), place=choice)
    def correct(self, who, model, place):
        with self.acting("edit", who, approves=True) as user:
            record, value = self.one_of(model.objects.visible_to(user), place), next(self.fresh_values)
            outcome = submitting.edit(record, {NUMBER[model]: value}, user=user, reason="", confirmed=True)
            if isinstance(outcome, Proposal):
                assert Proposal.objects.get(pk=outcome.pk).after == {NUMBER[model]: value}
            else:
                self.acknowledged.add((model, record.pk, value))

    @rule(who=people, place=choice, smiles=st.sampled_from(["CCO", "CC=CC", "CCN"]))
    def redraw(self, who, place, smiles):
        with self.acting("redraw", who, approves=True) as user:
            record = self.one_of(Solute.objects.visible_to(user), place)
            submitting.edit(record, {"entered": smiles}, user=user, reason="")

    @rule(model=st.sampled_from([Measurement, DescriptorSet, Solute]), place=choice, rejects=st.sampled_from([0, 0, 1]))
    def judge(self, model, place, rejects):
        with self.acting("reject" if rejects else "approve", CURATOR, approves=True) as user:
            chosen = model.objects.filter(pk=self.one_of(model.objects.all(), place).pk)
            # Admin words this one too: a rejected record that has an approved twin.
            with suppress(IntegrityError):
                (approving.reject if rejects else approving.approve)(chosen, user=user)

    @rule(who=people, place=choice, ask=st.sampled_from([requests.approve_batch, requests.undo_batch]))
    def decide_import(self, who, place, ask):
        with self.acting(ask.__name__, who, approves=True) as user:
            batch = self.one_of(requests.visible_batches(user), place)
            ask(batch, user=user)
            run_imports()
            assert "Error" not in ImportBatch.objects.get(pk=batch.pk).error

    @rule(who=people, place=choice, decide=st.sampled_from([proposals.accept, proposals.decline, proposals.withdraw]))
    def decide_proposal(self, who, place, decide):
        with self.acting(decide.__name__, who, approves=decide is proposals.accept) as user:
            decide(self.one_of(Proposal.objects.filter(state="open"), place), user=user)

    @rule(goes=choice, stays=choice)
    def merge(self, goes, stays):
        with self.acting("merge", CURATOR, approves=True) as user:
            solutes = Solute.objects.current()
            merging.merge(self.one_of(solutes, goes), into=self.one_of(solutes, stays), user=user)

    @rule(
        who=people,
        model=st.sampled_from([Measurement, DescriptorSet, Citation, Solute, Solvent, Reference]),
        place=choice,
    )
    def delete(self, who, model, place):
        with self.acting("delete", who, approves=True) as user:
            record = self.one_of(model.objects.visible_to(user), place)
            deleting.delete(model.objects.filter(pk=record.pk), user=user)

    @rule(who=people, place=choice)
    def undo(self, who, place):
        with self.acting("undo", who, approves=True) as user:
            standing = undoing.visible_change_sets(user).filter(pk__gt=self.since, undone=False).exclude(kind="import")
            undoing.undo(self.one_of(standing, -1 - place), user=user)

    def teardown(self):
        try:
            for changes in list(ChangeSet.objects.filter(pk__gt=self.since).order_by("-pk")):
                if changes.kind == "import":
                    assert undo_import(changes.batch, self.users[CURATOR]).obstacles == []
                else:
                    undoing.undo(changes, user=self.users[CURATOR])
            assert everything() == self.first
        finally:
            transaction.savepoint_rollback(self.savepoint)


def test_nothing_is_lost_nothing_changes_unapproved_and_everything_can_be_undone(site, curator, contributor):
    Curation.users = curator, contributor, another_contributor()
    run_state_machine_as_test(
        Curation,
        settings=settings(
            max_examples=15,
            stateful_step_count=40,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
    assert Curation.succeeded >= {
        "import",
        "edit",
        "redraw",
        "approve",
        "accept",
        "merge",
        "delete",
        "undo",
        "undo_batch",
    }
