"""A decision does what its button says, to the values that the finding is about."""

from dataclasses import replace

import pytest
from django.utils import timezone

from curation.checks.queue import FindingCandidate, Kind, SuggestedEdit, update_queue
from curation.editing.bulk import update_records
from curation.models import ChangeSet, Finding, Measurement
from tests.curation.doors import everything
from tests.curation.records import descriptors, log_k, solute, stored

pytestmark = pytest.mark.django_db


def candidate_about(value):
    return FindingCandidate(
        Kind.RESIDUAL, 60, "Far off.", (value.pk, value.value), value.solute_id, measurements=(value.pk,)
    )


def found(*candidates, **options):
    update_queue(candidates, **options)
    return Finding.objects.get(key=candidates[0].key)


@pytest.fixture
def misdrawn():
    """A finding whose suggested structure is that of another solute on record."""
    solute("CCO", "ethanol", cas="64-17-5")
    wrong = solute("COC", "alcohol", cas="64-17-5")
    log_k(wrong, "oil", "air", 2)
    take = SuggestedEdit("Take the structure of chemicals", {"smiles": "COC"}, {"entered": "CCO"}, "chemicals")
    return found(
        FindingCandidate(Kind.STRUCTURE, 75, "It differs.", (), wrong.pk, suggestions=(take,), action=take.label)
    )


def test_taking_a_twins_structure_says_that_it_merges_and_asks_first(curating, misdrawn):
    before = everything()
    assert "merge into ethanol" in curating.get(misdrawn)
    assert "would merge two solutes" in curating.act("take_suggestion", misdrawn)
    page = curating.client.post(
        f"/admin/curation/finding/{misdrawn.pk}/change/", {"choice": "take-0", "reason": "Seen"}
    )
    assert (everything(), page.context["reason"]) == (before, "Seen")

    curating.post(misdrawn, choice="take-0", reason="Seen", confirms=page.context["confirms"])
    moved = Measurement.objects.approved().get()
    assert moved.solute.name == "ethanol"
    assert moved.history.latest().history_change_reason.endswith("Seen")
    curating.undo(ChangeSet.objects.get())
    assert (everything(), stored(misdrawn).state, stored(misdrawn).decision) == (before, "open", "")


@pytest.mark.parametrize("door", ["admin", "api", "import", "proposal"])
def test_a_finding_lapses_when_its_value_is_corrected(site, curating, contributing, door):
    curating.upload("smiles,log Kow\nCCO,3.1\n", approve=True)
    value = Measurement.objects.get()
    finding = found(candidate_about(value))
    if door == "admin":
        curating.save(value, value=-0.31)
    elif door == "api":
        curating.api("patch", f"measurements/{value.pk}/", version=1, value=-0.31)
    elif door == "import":
        curating.upload("smiles,log Kow\nCCO,-0.31\n", approve=True, replace=True)
    else:
        proposal = contributing.api("patch", f"measurements/{value.pk}/", version=1, value=-0.31).json()["proposal"]
        assert stored(finding).state == "open"
        curating.api("post", f"proposals/{proposal}/accept/")
    assert stored(finding).state == "lapsed"
    assert "have changed since" in curating.post(finding, choice=f"outlier-{value.pk}")
    assert (stored(value).value, stored(value).outlier) == (-0.31, False)


def test_a_finding_outlasts_an_edit_that_is_beside_the_point_and_comes_back_with_its_value(curating):
    value = log_k(solute(), "oil", "air", 9)
    finding = found(candidate_about(value))
    curating.save(value, derivation="From a figure")
    curating.save(value.solute, name="ethanol")
    assert stored(finding).state == "open"
    curating.save(value, value=2)
    curating.undo()
    curating.post(finding, choice=f"outlier-{value.pk}")
    assert (stored(finding).state, stored(value).outlier) == ("fixed", True)


def test_a_value_that_is_corrected_while_the_checks_run_is_not_doubted(curating):
    value = log_k(solute(), "oil", "air", 9)
    read_at, candidate = timezone.now(), candidate_about(value)
    curating.save(value, value=2)
    assert found(candidate, read_at=read_at).state == "lapsed"


def test_a_finding_that_was_left_open_on_a_corrected_value_offers_nothing(curating):
    value = log_k(solute(), "oil", "air", 9)
    finding = found(candidate_about(value))
    value.value = 2
    value.save()
    assert "Flag as an outlier" not in curating.get(finding)
    curating.post(finding, choice=f"outlier-{value.pk}")
    assert not stored(value).outlier


def test_findings_that_are_decided_together_are_undone_together(curating):
    sets = [descriptors(solute(smiles), A=0.5) for smiles in ("ClC(Cl)(Cl)Cl", "FC(F)(F)F")]
    fix = SuggestedEdit("Set A to 0", {"A": 0.5}, {"A": 0.0})
    found(
        *(
            FindingCandidate(Kind.ACIDITY, 50, "No H.", (), one.solute_id, None, (one.pk,), (), (fix,), fix.label)
            for one in sets
        )
    )
    before = everything()
    curating.act("take_suggestion", *Finding.objects.all(), reason="No hydrogen")
    assert [stored(one).A for one in sets] == [0, 0]
    assert "No hydrogen" in sets[0].history.latest().history_change_reason
    curating.undo(ChangeSet.objects.get())
    assert (everything(), {finding.state for finding in Finding.objects.all()}) == (before, {"open"})


def disputed(value):
    return found(replace(candidate_about(value), kind=Kind.DISPUTED))


@pytest.mark.parametrize(("choice", "marks"), [("confirm", (True, False)), ("outlier", (False, True))])
def test_a_disputed_value_is_confirmed_or_flagged_and_that_can_be_undone(curating, choice, marks):
    value = log_k(solute(), "oil", "air", 9)
    finding, before = disputed(value), everything()
    page = curating.get(finding)
    assert [page.count(label) for label in ("Confirm the value", "Flag as an outlier", "Keep as it is")] == [1, 1, 1]
    curating.post(finding, choice=f"{choice}-{value.pk}", reason="Read the paper")
    assert (stored(finding).state, (stored(value).confirmed, stored(value).outlier)) == ("fixed", marks)
    assert value.history.latest().history_change_reason.endswith("Read the paper")
    curating.undo(ChangeSet.objects.get())
    assert (everything(), stored(finding).state, stored(value).confirmed) == (before, "open", False)


def test_a_dispute_outlasts_a_new_name_and_lapses_when_the_value_is_confirmed_elsewhere(curating):
    value = log_k(solute(), "oil", "air", 9)
    finding = disputed(value)
    curating.save(value.solute, name="ethanol")
    assert stored(finding).state == "open"
    update_records(Measurement.objects.all(), user=None, reason="Checked", confirmed=True)
    assert stored(finding).state == "lapsed"


def test_flagging_a_confirmed_value_takes_back_its_confirmation(curating):
    value = log_k(solute(), "oil", "air", 9, confirmed=True)
    curating.post(found(candidate_about(value)), choice=f"outlier-{value.pk}")
    assert (stored(value).confirmed, stored(value).outlier) == (False, True)
