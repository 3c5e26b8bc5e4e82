import pytest
from django.core.exceptions import PermissionDenied, ValidationError

from curation.editing.approving import Approval, approve, reject
from curation.editing.deleting import restore
from curation.editing.merging import merge
from curation.editing.proposals import accept, decline
from curation.editing.submitting import edit, pin, submit
from curation.models import Citation, DescriptorSet, EditConflict, Measurement, Proposal, Solute, Status
from tests.curation.records import descriptors, log_k, phase, reference, solute, stored

pytestmark = pytest.mark.django_db


def test_a_contributor_makes_drafts_that_others_cannot_see(contributor, curator, researcher):
    draft = submit(Solute(entered="CCO"), user=contributor)
    edit(draft, {"name": "ethanol"}, user=contributor, reason="Named")
    assert (stored(draft).name, stored(draft).status) == ("ethanol", Status.DRAFT)
    assert [Solute.objects.visible_to(user).count() for user in (contributor, curator, researcher)] == [1, 1, 0]


def test_who_may_not_do_what(contributor, researcher):
    others = solute("CCC", status=Status.DRAFT)
    own = submit(Solute(entered="CCO"), user=contributor)
    for record, user in [
        (Solute(entered="C"), researcher),
        (Solute(entered="C", status=Status.APPROVED), contributor),
        (DescriptorSet(solute=own, E=1, reference=reference(), pinned=True), contributor),
        (others, contributor),
    ]:
        with pytest.raises(PermissionDenied):
            submit(record, user=user)
    with pytest.raises(PermissionDenied):
        edit(own, {"status": Status.APPROVED}, user=contributor, reason="")
    with pytest.raises(ValidationError, match="no such solute"):
        submit(DescriptorSet(solute=others, E=1, reference=reference()), user=contributor)


def test_a_proposal_changes_nothing_until_a_curator_accepts_it(contributor, curator):
    record = descriptors(solute())
    proposal = edit(stored(record), {"E": 0.3}, user=contributor, reason="See table 2")
    assert (proposal.before, proposal.after, stored(record).E) == ({"E": 0.25}, {"E": 0.3}, 0.25)
    with pytest.raises(PermissionDenied):
        accept(proposal, user=contributor)
    edit(stored(record), {"S": 0.4}, user=curator, reason="Another field")
    accept(proposal, user=curator)
    latest = record.history.latest()
    assert (latest.E, latest.S, latest.history_user) == (0.3, 0.4, curator)
    assert latest.history_change_reason == "Proposed by contributor. See table 2"
    with pytest.raises(EditConflict, match="already been decided"):
        decline(proposal, user=curator)


def test_a_proposal_conflicts_once_its_field_has_changed(contributor, curator):
    record = descriptors(solute())
    proposal = edit(stored(record), {"E": 0.3}, user=contributor, reason="")
    edit(record, {"E": 0.5}, user=curator, reason="")
    with pytest.raises(EditConflict, match=r"\(E\)"):
        accept(proposal, user=curator)
    assert (stored(record).E, Proposal.objects.get().state) == (0.5, "open")


def test_approving_takes_every_draft_behind_the_record_along(curator):
    draft = {"status": Status.DRAFT}
    phase("hexane", kind="liquid", compound=solute("CCCCCC", **draft), **draft)
    log_k(solute(**draft), "hexane", "air", 2, reference=reference(**draft), **draft)
    bystander = solute("C", **draft)
    assert approve(Measurement.objects.all(), user=curator) == Approval(1, 4)
    assert Measurement.objects.approved().count() == 1
    assert list(Solute.objects.filter(**draft)) == [bystander]


def test_a_rejected_compound_hides_all_that_rests_on_it_however_indirectly(curator):
    phase("hexane", kind="liquid", compound=solute("CCCCCC"))
    kept, hidden = log_k(solute(), "oil", "air", 1), log_k(solute("CCN"), "hexane", "air", 2)
    Citation.objects.create(measurement=hidden, reference=reference(), status=Status.APPROVED)
    reject(Solute.objects.filter(smiles="CCCCCC"), user=curator)
    assert list(Measurement.objects.approved()) == list(Measurement.objects.current()) == [kept]
    assert not Citation.objects.approved().exists()


def test_nothing_is_approved_behind_a_rejected_record(curator):
    record = descriptors(solute(status=Status.DRAFT), status=Status.DRAFT, reference=reference(status=Status.REJECTED))
    with pytest.raises(ValidationError, match="rejected"):
        approve(DescriptorSet.objects.all(), user=curator)
    assert stored(record).status == stored(record.solute).status == Status.DRAFT


def test_a_version_with_a_sources_faulty_cas_number_can_be_restored(curator):
    record = solute(cas="493-01-06")
    edit(record, {"cas": "493-01-6"}, user=curator, reason="")
    restore(record, record.history.earliest().history_id, user=curator)
    assert stored(record).cas == "493-01-06"


def test_pinning_a_set_unpins_the_other(curator):
    first = descriptors(solute(), pinned=True)
    second = descriptors(first.solute)
    pin(second, user=curator)
    assert list(DescriptorSet.objects.filter(pinned=True)) == [second]


def test_merging_keeps_every_value_name_and_history(curator):
    kept, gone = solute(name="ethanol", status=Status.DRAFT), solute(name="alcohol", cas="64-17-5", synonyms="spirit")
    values = [descriptors(gone, pinned=True), descriptors(kept, pinned=True), log_k(gone, "oil", "air", 2)]
    liquid = phase("ethanol", kind="liquid", compound=gone)
    merge(gone, into=kept, user=curator)
    assert {stored(value).solute for value in values} == {stored(liquid).compound} == {kept}
    assert list(Solute.objects.approved().values_list("name", "cas", "synonyms")) == [
        ("ethanol", "64-17-5", "alcohol\nspirit")
    ]
    assert list(values[2].history.values_list("solute", flat=True)) == [kept.pk, gone.pk]
    assert "Merged" in stored(gone).history.latest().history_change_reason


def test_a_salt_is_not_merged_into_its_parent(curator):
    with pytest.raises(ValidationError, match="salt"):
        merge(solute("CCN.Cl"), into=solute("CCN"), user=curator)
