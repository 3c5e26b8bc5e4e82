"""Undoing an import takes back all that it brought about, and says what it could not."""

import pytest

from curation.models import ChangeSet, ImportBatch, Listing, Measurement, Proposal, Solute
from tests.curation.doors import everything
from tests.curation.records import stored

pytestmark = pytest.mark.usefixtures("site")

KOW = "name,cas,smiles,log Kow,reference\nbenzene,71-43-2,c1ccccc1,{},Smith 2020\n"


@pytest.mark.parametrize("at_once", [False, True])
def test_the_drafts_that_it_approved_are_drafts_again(curating, at_once):
    curating.upload("name,cas,smiles,mp,reference\nbenzene,71-43-2,c1ccccc1,5.5,Smith 2020\n")
    before = everything()
    batch = curating.upload(KOW.format(2.13), approve=at_once)
    if not at_once:
        curating.decide_import(batch, "approve")
    assert Solute.objects.get(name="benzene").status == "approved"
    assert "edits 1 solute" in curating.get(batch, "undo")
    curating.decide_import(batch, "undo")
    assert everything() == before


def test_an_accepted_correction_is_taken_back_and_an_open_one_withdrawn(curating, contributing):
    table = "smiles,log Kow,reference\nCCO,{},A\nCCN,{},A\n"
    curating.upload(table.format(1, 2), approve=True)
    before = everything()
    batch = contributing.upload(table.format(3, 4), replace=True)
    curating.post(Proposal.objects.earliest("pk"), choice="accept")
    assert contributing.api("post", f"imports/{batch.pk}/undo/").status_code == 403
    curating.decide_import(batch, "undo", reason="The wrong file")
    assert everything() == before
    assert {proposal.state for proposal in Proposal.objects.all()} == {"withdrawn"}
    assert Measurement.history.latest().history_change_reason.endswith("The wrong file")


def test_the_page_says_what_had_to_stay(curating):
    curating.upload(KOW.format(1), approve=True)
    batch, value = curating.upload(KOW.format(2), approve=True, replace=True), Measurement.objects.get()
    curating.save(value, value=3)
    told = f"Measurement {value.pk} has since been changed, by change {ChangeSet.objects.first().pk}."
    assert told in curating.get(batch, "undo")
    assert told in curating.decide_import(batch, "undo")
    assert stored(value).value == 3


def test_it_does_not_depend_on_the_wording_of_the_history(curating):
    curating.upload(KOW.format(1), approve=True)
    before = everything()
    batch = curating.upload(KOW.format(2), approve=True, replace=True)
    Measurement.history.update(history_change_reason="Reworded")
    curating.decide_import(batch, "undo")
    assert everything() == before


def test_a_later_file_of_the_same_name_is_no_obstacle(curating):
    first = curating.upload("smiles,log Kow\nCCO,1\n", approve=True)
    curating.upload("smiles,log Kow\nCCO,2\n", approve=True)
    curating.decide_import(first, "undo")
    assert Measurement.objects.approved().get().value == 2


def test_the_undo_can_be_undone_unless_the_rows_may_have_come_again(curating):
    batch = curating.upload(KOW.format(1), approve=True)
    loaded, listed = everything(), Listing.objects.loaded().count()
    curating.decide_import(batch, "undo")
    undoing = ChangeSet.objects.first()
    assert Listing.objects.loaded().count() == listed - 1
    again = curating.upload(KOW.format(1), approve=True)
    assert f"Import {again.pk} came later" in curating.undo(undoing)
    curating.decide_import(again, "undo")
    curating.undo(undoing)
    assert (everything(), Listing.objects.loaded().count()) == (loaded, listed)
    assert ImportBatch.objects.get(pk=batch.pk).is_loaded


def test_a_value_that_passes_to_another_import_keeps_a_curators_correction(curating):
    first = curating.upload(KOW.format(3.12), approve=True)
    second = curating.upload(KOW.format(3.12).replace("Smith", "Jones"), approve=True)
    curating.save(Measurement.objects.get(), value=2.13)
    curating.decide_import(first, "undo")
    assert list(Measurement.objects.approved().values_list("value", "batch")) == [(2.13, second.pk)]
