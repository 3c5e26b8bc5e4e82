"""Every action says what it will do, keeps its reason, and can be undone."""

import pytest
from django.utils import timezone

from curation.admin.display import admin_url
from curation.models import ChangeSet, Citation, Measurement, Property, Proposal, Solute
from predictions.models import Study
from tests.curation.doors import everything
from tests.curation.records import descriptors, log_k, phase, reference, solute, stored

pytestmark = pytest.mark.django_db
DRAFT = {"status": "draft"}


@pytest.fixture
def butenes():
    """Cis and trans, drawn flat, each with a value."""
    pair = solute("CC=CC", "cis-2-butene", cas="590-18-1"), solute("CC=CC", "trans-2-butene", cas="624-64-6")
    for value, isomer in enumerate(pair):
        log_k(isomer, "oil", "air", value)
        descriptors(isomer, pinned=True)
    return pair


ACTIONS = {
    "edit": lambda person, value: person.save(value, value=3, reason="Because"),
    "approve": lambda person, value: person.act("approve", value, reason="Because"),
    "reject": lambda person, value: person.act("reject", value, reason="Because"),
    "flag": lambda person, value: person.act("flag", value, reason="Because"),
    "redraw": lambda person, value: person.save(value.solute, entered="CCN", reason="Because"),
    "vouch": lambda person, value: person.act("vouch", value.solute, reason="Because"),
    "prefer": lambda person, value: person.act(
        "prefer", value.solute.descriptor_sets.get(pinned=False), reason="Because"
    ),
    "delete": lambda person, value: person.post(value, "delete", post="yes", reason="Because"),
    "delete selected": lambda person, value: person.act("delete_selected", value, post="yes", reason="Because"),
    "delete by API": lambda person, value: person.api("delete", f"measurements/{value.pk}/?reason=Because"),
    "rename a property": lambda person, value: person.save(Property.objects.get(), name="smell", reason="Because"),
}


@pytest.mark.parametrize("action", ACTIONS)
def test_an_action_is_one_change_with_its_reason_which_can_be_undone_and_done_again(curating, action):
    value = log_k(solute(**DRAFT), "oil", "air", 2, **DRAFT)
    Citation.objects.create(measurement=value, reference=reference("Another"))
    descriptors(value.solute, pinned=True)
    descriptors(value.solute)
    Property.objects.create(key="odour", name="odour")
    before = everything()
    ACTIONS[action](curating, value)
    done, changes = everything(), ChangeSet.objects.get()
    assert done != before
    assert (changes.user, changes.reason) == (curating.user, "Because")
    assert "Undoing this" in curating.get(changes)

    curating.undo()
    assert everything() == before
    assert "undone already" in curating.undo(changes)
    curating.undo()
    assert everything() == done


def test_an_undo_that_meets_a_later_change_does_nothing_and_names_it(curating):
    first, second = (log_k(solute(smiles), "oil", "air", 2) for smiles in ("C", "CC"))
    curating.act("flag", first, second)
    flagging = ChangeSet.objects.get()
    curating.post(first, "delete", post="yes")
    before = everything()
    assert f"deleted, by change {ChangeSet.objects.first().pk}" in curating.undo(flagging)
    assert everything() == before


def test_an_undo_leaves_later_edits_of_other_fields(curating):
    record = descriptors(solute())
    curating.save(record, E=0.5)
    curating.save(record, S=0.4)
    curating.undo(ChangeSet.objects.last())
    assert (stored(record).E, stored(record).S) == (0.25, 0.4)


def test_undoing_an_approval_does_not_hide_what_was_approved_since(curating):
    compound = solute(**DRAFT)
    curating.act("approve", compound)
    later = log_k(stored(compound), "oil", "air", 2)
    assert "would be hidden" in curating.undo()
    assert list(Measurement.objects.approved()) == [later]


def test_a_contributor_undoes_only_what_stays_among_their_drafts(curating, contributing, another):
    key = contributing.api("post", "solutes/", entered="CCO").json()["id"]
    contributing.api("patch", f"solutes/{key}/", version=1, name="first")
    naming = ChangeSet.objects.first()
    assert another.api("get", "changes/").json()["results"] == []
    assert another.api("post", f"changes/{naming.pk}/undo/").status_code == 404
    undoing = contributing.api("post", f"changes/{naming.pk}/undo/?reason=Oops").json()
    assert (Solute.objects.get().name, undoing["reason"]) == ("", "Oops")
    curating.act("approve", Solute.objects.get())
    assert contributing.api("post", f"changes/{undoing['id']}/undo/").status_code == 403
    assert Solute.objects.get().name == ""


def test_an_action_on_a_list_stops_if_a_row_or_its_draft_has_changed_since_it_was_shown(curating):
    value = log_k(solute(**DRAFT), "oil", "air", 2, **DRAFT)
    shown_at = curating.client.get(admin_url(Measurement, "changelist")).context["action_form"]["shown_at"].value()
    curating.save(value.solute, entered="CCN")
    assert "changed since you opened" in curating.act("approve", value, shown_at=shown_at)
    assert stored(value).status == "draft"
    curating.act("approve", value, shown_at=timezone.now().isoformat())
    assert stored(value).status == "approved"


def test_the_api_deletes_only_the_version_that_was_read(curating):
    record = solute()
    curating.save(record, name="ethanol")
    assert curating.api("delete", f"solutes/{record.pk}/?version=1").status_code == 409
    assert curating.api("delete", f"solutes/{record.pk}/?version=2").status_code == 204


def test_a_merge_waits_for_a_confirmation_and_warns_of_isomers(curating, butenes):
    before = everything()
    page = curating.act("merge_into_older", *butenes)
    assert "may be stereoisomers" in page
    assert "CAS numbers differ" in page
    assert "takes over 1 descriptor set, 1 measurement" in page
    assert "has changed since" in curating.act("merge_into_older", *butenes, confirms="0.1 into 0.1")
    assert everything() == before


def test_an_undone_merge_gives_each_solute_its_values_again(curating, butenes):
    before, (cis, trans) = everything(), butenes
    curating.merge(cis, trans, reason="The same bottle")
    assert cis.measurements.count() == 2
    assert "The same bottle" in trans.history.latest().history_change_reason
    curating.undo()
    assert everything() == before


def test_a_merged_solute_comes_back_only_with_its_values(curating, butenes):
    cis, trans = butenes
    curating.merge(cis, trans)
    before, first = everything(), trans.history.earliest()
    page = curating.client.post(admin_url(Solute, "restore", first.history_id), {"seen": 2}, follow=True)
    assert page.context["item"] == ChangeSet.objects.get(kind="merge")
    assert "was merged into" in curating.save(trans, status="approved")
    assert "was merged into" in curating.act("approve", trans)
    assert "was merged into" in curating.save(cis.measurements.first(), solute=trans.pk)
    assert everything() == before


def test_a_proposal_on_a_merged_solute_is_not_accepted_into_nothing(curating, contributing, butenes):
    cis, trans = butenes
    contributing.save(trans, name="(E)-but-2-ene")
    assert "1 open proposal" in curating.act("merge_into_older", cis, trans)
    curating.merge(cis, trans)
    proposal = Proposal.objects.get()
    assert "was merged into" in curating.post(proposal, choice="accept")
    assert stored(proposal).state == "open"
    curating.undo()
    curating.post(proposal, choice="accept")
    assert Solute.objects.approved().get(cas=trans.cas).name == "(E)-but-2-ene"


def test_a_proposal_is_withdrawn_by_its_author_alone(curating, contributing, another):
    record = descriptors(solute())
    contributing.save(record, E=0.3)
    proposal = Proposal.objects.get()
    assert [person.api("post", f"proposals/{proposal.pk}/withdraw/").status_code for person in (another, curating)] == [
        404,
        403,
    ]
    assert "Withdrawn by contributor" in contributing.post(proposal, choice="withdraw", reason="Misread")
    assert curating.api("post", f"proposals/{proposal.pk}/accept/").status_code == 409
    assert (stored(record).E, stored(proposal).reply) == (0.25, "Misread")


def test_undoing_an_acceptance_opens_the_proposal_again(curating, contributing):
    record = descriptors(solute())
    contributing.save(record, E=0.3)
    assert curating.api("post", f"proposals/{Proposal.objects.get().pk}/accept/").json()["state"] == "accepted"
    curating.undo()
    assert (stored(record).E, Proposal.objects.get().state, Proposal.objects.get().decided_by) == (0.25, "open", None)


def test_a_value_that_another_import_cites_is_not_deleted(site, curating):
    curating.upload("smiles,log Kow,reference\nCCO,-0.31,A\n", approve=True)
    curating.upload("smiles,log Kow,reference\nCCO,-0.31,B\n", approve=True)
    value, before = Measurement.objects.get(), everything()
    assert "also cited this value" in curating.get(value, "delete")
    assert "also cited this value" in curating.post(value, "delete", post="yes")
    assert curating.api("delete", f"measurements/{value.pk}/").status_code == 409
    assert everything() == before


def test_a_restored_measurement_has_its_own_citations_again(curating):
    value = log_k(solute(), "oil", "air", 2)
    Citation.objects.create(measurement=value, reference=reference("Another"), value=2.01)
    before = everything()
    assert "1 further citation" in curating.get(value, "delete")
    curating.post(value, "delete", post="yes")
    curating.client.post(admin_url(Measurement, "restore", value.history.latest().history_id))
    assert everything() == before


def test_the_reason_typed_on_the_list_reaches_the_confirmation(curating):
    assert 'name="reason" value="A typo"' in curating.act("delete_selected", solute(), reason="A typo")


def test_a_built_in_property_cannot_be_deleted(site, curating):
    built_in = list(Property.objects.all())
    for each in built_in:
        assert "is built in" in curating.post(each, "delete", post="yes")
    assert "is built in" in curating.act("delete_selected", *built_in, post="yes")
    assert list(Property.objects.all()) == built_in


@pytest.mark.parametrize("model", [Property, Study])
def test_a_deleted_property_or_study_is_listed_and_restored(curating, model):
    odour = Property.objects.create(key="odour", name="odour", solvent=phase("oil"), against=phase("air"))
    record = (
        odour
        if model is Property
        else Study.objects.create(key="line", title="A line", property=odour, features=["rdkit"])
    )
    before = everything()
    curating.post(record, "delete", post="yes", reason="Not needed")
    assert admin_url(model, "deleted") in curating.client.get(admin_url(model, "changelist")).text
    (deletion,) = curating.client.get(admin_url(model, "deleted")).context["versions"]
    assert deletion.entry.history_change_reason == "Not needed"
    curating.client.post(admin_url(model, "restore", deletion.entry.history_id))
    assert everything() == before
