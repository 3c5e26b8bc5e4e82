"""A curator's confirmation, through every door."""

import pytest
from django.core.exceptions import PermissionDenied
from django.db import IntegrityError

from curation.editing.proposals import accept
from curation.editing.submitting import confirm, edit
from curation.models import ChangeSet, Measurement, Proposal
from tests.curation.records import log_k, phase, solute, stored


@pytest.fixture
def value(db):
    return log_k(solute(), "oil", "brine", 1.5)


@pytest.fixture
def confirmed(value, curator):
    confirm(Measurement.objects.all(), user=curator)
    return stored(value)


def marks(value):
    return stored(value).confirmed, stored(value).outlier


def patch(person, value, /, **values):
    return person.api("patch", f"measurements/{value.pk}/", version=stored(value).version, **values)


def test_the_database_holds_no_confirmed_outlier(db):
    with pytest.raises(IntegrityError):
        log_k(solute(), "oil", "brine", 1.5, confirmed=True, outlier=True)


def test_confirming_and_flagging_replace_each_other_and_can_be_undone(value, curating):
    curating.act("flag", value)
    assert "Confirmed 1 measurement." in curating.act("confirm", value)
    assert marks(value) == (True, False)
    curating.act("flag", value)
    assert marks(value) == (False, True)
    curating.undo()
    assert marks(value) == (True, False)


def test_a_contributor_only_proposes_a_confirmation(value, contributing, curator):
    contributing.act("confirm", value)
    with pytest.raises(PermissionDenied):
        confirm(Measurement.objects.all(), user=contributing.user)
    assert patch(contributing, value, confirmed=True).status_code == 202
    assert not stored(value).confirmed
    accept(Proposal.objects.get(), user=curator)
    assert stored(value).confirmed


def test_a_contributor_cannot_confirm_their_draft_nor_keep_it_confirmed(db, contributing, curator):
    draft = log_k(solute(), "oil", "brine", 1.5, status="draft", created_by=contributing.user)
    assert patch(contributing, draft, confirmed=True).status_code == 403
    confirm(Measurement.objects.all(), user=curator)
    assert patch(contributing, draft, value=2.5, confirmed=True).json()["confirmed"] is False


@pytest.mark.parametrize("column", ["value", "temperature", "solute", "solvent"])
def test_saying_something_else_takes_the_confirmation_off(confirmed, curator, column):
    new = {"value": 2.5, "temperature": 310.0, "solute": solute("CCN"), "solvent": phase("tar")}[column]
    assert not edit(confirmed, {column: new}, user=curator, reason="").confirmed


def test_the_same_edit_can_confirm_the_new_value(confirmed, curating):
    assert patch(curating, confirmed, value=2.5, confirmed=True).json()["confirmed"]
    assert patch(curating, confirmed, origin="indirect").json()["confirmed"]
    assert patch(curating, confirmed, outlier=True).status_code == 400
    listed = curating.client.get("/api/v1/measurements/?confirmed=true&origin=indirect").json()
    assert [row["id"] for row in listed["results"]] == [confirmed.pk]


def test_a_box_that_is_left_ticked_confirms_no_new_value(confirmed, curating):
    assert "takes the confirmation off" in curating.save(confirmed, value=2.5, origin="indirect")
    assert (stored(confirmed).confirmed, stored(confirmed).origin) == (False, "indirect")
    curating.undo()
    assert (stored(confirmed).confirmed, stored(confirmed).value) == (True, 1.5)


@pytest.mark.parametrize("later", [{"value": 2.5}, {"outlier": True}])
def test_an_undo_confirms_nothing_that_has_changed_since(confirmed, curating, later):
    patch(curating, confirmed, confirmed=False)
    withdrawal = ChangeSet.objects.first()
    patch(curating, confirmed, **later)
    curating.undo(withdrawal)
    assert not stored(confirmed).confirmed


def test_undoing_the_edit_that_was_then_confirmed_takes_the_confirmation_off(value, curating):
    patch(curating, value, solute=solute("CCN").pk)
    move = ChangeSet.objects.first()
    curating.act("confirm", value)
    curating.undo(move)
    assert (stored(value).solute, stored(value).confirmed) == (value.solute, False)
