"""An import replaces a value only when the user says so, and touches nobody else's drafts."""

import pytest
from django.core.management import call_command

from curation.importing.commit import storing
from curation.models import ChangeSet, DescriptorSet, Measurement, Proposal, Reference, Solute, Solvent
from curation.tasks import run_imports
from predictions.training.freezing import freeze
from tests.curation.doors import Person, another_contributor, everything
from tests.curation.records import stored

pytestmark = pytest.mark.usefixtures("site")

KOW = "name,smiles,log Kow,reference\nbenzene,c1ccccc1,{},Smith 2020\n"
SET = "name,smiles,E,S,reference\nbenzene,c1ccccc1,0.61,{},Smith 2020\n"


def served(model=Measurement, column="value"):
    return sorted(model.objects.approved().values_list(column, flat=True))


@pytest.mark.parametrize(("header", "model", "column"), [("log Kow", Measurement, "value"), ("L", DescriptorSet, "L")])
def test_two_files_of_one_name_each_keep_their_values(tmp_path, header, model, column):
    for month, value in (("may", 2.1), ("june", 2.25)):
        (tmp_path / month).mkdir()
        (tmp_path / month / "results.csv").write_text(f"smiles,{header}\nc1ccccc1,{value}\n")
        call_command("load", tmp_path / month / "results.csv", "--approve")
    assert served(model, column) == [2.1, 2.25]


def test_a_file_corrects_its_values_when_asked(tmp_path):
    for value, options in ((2.1, []), (2.25, ["--replace"]), (2.3, ["--replace"])):
        (tmp_path / "results.csv").write_text(f"smiles,log Kow\nc1ccccc1,{value}\n")
        call_command("load", tmp_path / "results.csv", "--approve", *options)
        assert served() == [value]


def test_a_references_second_descriptor_set_is_refused_unless_it_is_to_replace_the_first(curating):
    curating.upload(SET.format(0.25), approve=True)
    batch = curating.upload(SET.format(0.52), approve=True)
    assert (batch.counts, served(DescriptorSet, "S")) == ({"refused": 1}, [0.25])
    assert "S 0.25 → 0.52. To correct that" in batch.summary["examples"][0]["reason"]
    curating.upload(SET.format(0.52), approve=True, replace=True)
    assert served(DescriptorSet, "S") == [0.52]


def test_a_row_that_could_replace_either_of_two_replicates_is_refused(curating):
    curating.upload("smiles,log Kow\nCCO,-0.31\nCCO,-0.3\n", approve=True)
    assert curating.upload("smiles,log Kow\nCCO,-0.2\n", approve=True, replace=True).counts == {"refused": 1}
    assert served() == [-0.31, -0.3]


def test_a_replacement_may_be_written_the_other_way_round(curating):
    curating.upload("smiles,solvent,against,log_k\nCCO,water,air,3\n", approve=True)
    curating.upload("smiles,solvent,against,log_k\nCCO,air,water,-3.7\n", approve=True, replace=True)
    value = Measurement.objects.get()
    assert (value.solvent.name, value.against.name, value.value) == ("air", "water", -3.7)


@pytest.mark.parametrize("who", ["curator", "contributor", "command line"])
@pytest.mark.parametrize(("table", "model", "column"), [(KOW, Measurement, "value"), (SET, DescriptorSet, "S")])
def test_without_approval_a_correction_is_a_proposal(curating, contributing, load, who, table, model, column):
    curating.upload(table.format(1.0), approve=True)
    if who == "command line":
        load(table.format(2.0), approve=False, replace=True)
    else:
        person = curating if who == "curator" else contributing
        assert "1 proposed correction" in person.get(person.upload(table.format(2.0), replace=True))
    assert served(model, column) == [1.0]
    curating.post(Proposal.objects.get(), choice="accept")
    assert served(model, column) == [2.0]


CORRECTIONS = {
    "value": lambda person, value: person.save(value, value=2.13),
    "temperature": lambda person, value: person.save(value, temperature=310),
    "phase": lambda person, value: person.save(value, solvent=Solvent.objects.get(name="1-octanol", wet=False).pk),
    "structure": lambda person, value: person.save(value.solute, entered="Cc1ccccc1"),
    "value and citation": lambda person, value: (
        person.save(value, value=2.13),
        person.save(value.reference, citation="Smith, J. Chem. 2020"),
    ),
}


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize("corrected", CORRECTIONS)
def test_loading_an_unchanged_file_again_leaves_a_correction_standing(curating, corrected, replace):
    curating.upload(KOW.format(3.12), approve=True)
    CORRECTIONS[corrected](curating, Measurement.objects.get())
    before = everything()
    # Once the record named benzene is redrawn, the row's name and structure disagree.
    outcome = "refused" if corrected == "structure" else "duplicate"
    assert curating.upload(KOW.format(3.12), approve=True, replace=replace).counts == {outcome: 1}
    assert everything() == before


def test_loading_unchanged_descriptors_again_leaves_a_correction_standing(curating):
    curating.upload(SET.format(5.2), approve=True)
    curating.save(DescriptorSet.objects.get(), S=0.52)
    assert curating.upload(SET.format(5.2), approve=True, replace=True).counts == {"duplicate": 1}
    assert served(DescriptorSet, "S") == [0.52]


def test_loading_again_with_approval_approves_a_draft_as_it_was_corrected(curating):
    curating.upload(KOW.format(3.12))
    curating.save(Measurement.objects.get(), value=2.13)
    curating.upload(KOW.format(3.12), approve=True)
    assert served() == [2.13]


def test_an_edit_between_comparing_and_storing_is_not_overwritten(curating, monkeypatch):
    curating.upload(KOW.format(1.0), approve=True)
    match, value = storing.match, Measurement.objects.get()

    def match_and_be_overtaken(*arguments):
        report = match(*arguments)
        if stored(value).version == 1:
            curating.api("patch", f"measurements/{value.pk}/", version=1, status="rejected")
        return report

    monkeypatch.setattr(storing, "match", match_and_be_overtaken)
    curating.upload(KOW.format(2.0), approve=True, replace=True)
    assert (stored(value).value, stored(value).status, served()) == (1.0, "rejected", [2.0])


SECRET = "name,smiles,solvent,log_k,doi\nsecret,CCCCl,CCCCCBr,2,10.1000/x\n"
OWN = "name,smiles,solvent,log_k,doi\nchloropropane,CCCCl,CCCCCBr,3,10.1000/x\n"


def test_two_contributors_imports_share_no_draft(contributing, another):
    another.upload(SECRET)
    own = Measurement.objects.get(batch=contributing.upload(OWN))
    assert {record.created_by for record in (own.solute, own.solvent, own.reference)} == {contributing.user}
    assert "secret" not in contributing.get(own)
    contributing.save(own, value=3.5)
    another.save(Solute.objects.get(name="secret"), entered="CCCBr")
    assert (stored(own).value, stored(own).solute.smiles) == (3.5, "CCCCl")


def test_a_curators_import_approves_nobody_elses_draft(curating, another):
    another.upload(SECRET)
    curating.upload(OWN, approve=True)
    assert Measurement.objects.approved().get().solute.name == "chloropropane"
    assert not Solute.objects.approved().filter(name="secret").exists()


@pytest.mark.parametrize("together", [False, True])
def test_approved_drafts_of_one_compound_become_one_record(curating, contributing, another, together):
    batches = contributing.upload(OWN), another.upload(SECRET)
    before = everything()
    if together:
        curating.act("approve", *Measurement.objects.all())
    else:
        for batch in batches:
            curating.decide_import(batch, "approve")
    values = Measurement.objects.approved()
    assert (served(), len(set(values.values_list("solute", "solvent", "reference")))) == ([2, 3], 1)
    assert (values.first().solute.name, Reference.objects.filter(doi="10.1000/x").count()) == ("chloropropane", 1)
    for changes in list(ChangeSet.objects.filter(kind="approval")):
        curating.undo(changes)
    assert everything() == before


def test_a_draft_whose_twin_was_approved_meanwhile_is_still_recognised(curating, load):
    load(SECRET, approve=False)
    curating.upload(OWN, approve=True)
    assert load(SECRET).counts == {"changed": 1}
    assert (served(), Solute.objects.filter(smiles="CCCCl").count()) == ([2, 3], 1)


def test_a_draft_that_anothers_value_rests_on_is_redrawn_only_by_a_proposal(curating, contributing):
    value = Measurement.objects.get(batch=contributing.upload(OWN))
    fields = {"solute": value.solute_id, "reference": value.reference_id, "property": "mp", "value": -123}
    assert curating.api("post", "measurements/", **fields).status_code == 201
    assert "Waiting for a curator" in contributing.save(value.solute, entered="CCCBr")
    assert stored(value.solute).smiles == "CCCCl"


def test_a_solvents_state_follows_its_melting_point_when_that_is_corrected(curating):
    curating.upload("smiles,solvent,log_k\nCCO,CCCCOC(C)=O,3\n", approve=True)
    curating.upload("smiles,mp,bp\nCCCCOC(C)=O,78,126\n", approve=True)

    def state():
        return freeze().phases.set_index("form").state["CCCCOC(C)=O"]

    assert state() == "solid"
    curating.save(Measurement.objects.get(value=78), value=-78)
    assert state() == "liquid"


def test_an_old_file_reverts_no_other_imports_correction(curating):
    curating.upload(KOW.format(2.1), approve=True)
    curating.upload(KOW.format(2.25), approve=True, replace=True)
    (verdict,) = curating.upload(KOW.format(2.1), approve=True, replace=True).summary["examples"]
    assert (served(), "undo that change" in verdict["reason"]) == ([2.25], True)


def test_a_row_that_was_meant_to_replace_says_so_if_it_did_not(curating):
    (verdict,) = curating.upload(KOW.format(2.1), approve=True, replace=True).summary["examples"]
    assert (verdict["outcome"], "replaces nothing" in verdict["reason"]) == ("new", True)


def test_a_wrong_structure_gives_no_solute_anothers_cas_number(curating):
    curating.upload("name,smiles,cas,mp\nbenzene,c1ccccc1,,5.5\ntoluene,Cc1ccccc1,108-88-3,-95\n", approve=True)
    before = everything()
    (verdict,) = curating.upload("name,smiles,cas,bp\ntoluene,c1ccccc1,108-88-3,111\n", approve=True).summary[
        "examples"
    ]
    assert ("108-88-3 is that of toluene" in verdict["reason"], everything()) == (True, before)


def test_a_solute_gains_an_identifier_only_from_an_accepted_row_which_says_so(curating):
    curating.upload("name,smiles,L\nbenzene,c1ccccc1,2.79\n", approve=True)
    curating.upload("smiles,cas,L\nc1ccccc1,71-43-2,380\nCCO,,1.49\n", approve=True)
    assert Solute.objects.get(name="benzene").cas == ""
    (verdict,) = curating.upload("smiles,cas,mp\nc1ccccc1,71-43-2,5.5\n", approve=True).summary["examples"]
    assert "gains the identifier 71-43-2" in verdict["reason"]
    assert Solute.objects.get(name="benzene").cas == "71-43-2"


@pytest.mark.parametrize("together", [True, False])
def test_a_value_that_two_contributors_entered_counts_once(curating, contributing, together):
    for person in (contributing, Person(another_contributor())):
        person.upload(KOW.format(2.13))
    drafts = list(Measurement.objects.order_by("pk"))
    assert len(drafts) == 2
    for chosen in [drafts] if together else [drafts[1:], drafts[:1]]:
        curating.act("approve", *chosen)
    assert list(Measurement.objects.values_list("value", "status")) == [(2.13, "approved")]
    curating.undo()
    assert Measurement.objects.count() == 2


def test_a_measurement_that_is_posted_twice_is_stored_once(curating):
    curating.upload(KOW.format(2.13), approve=True)
    first = Measurement.objects.get()
    body = {name: getattr(first, f"{name}_id") for name in ("solute", "solvent", "against", "reference")}
    answers = [curating.api("post", "measurements/", value=2.2, **body).status_code for _ in range(2)]
    assert (answers, Measurement.objects.count()) == ([201, 400], 2)


@pytest.mark.parametrize(("query", "values"), [("", [2.13]), ("?approve=false", [])])
def test_a_confirmed_preview_is_approved_as_its_upload_asked(curating, query, values):
    batch = curating.upload(KOW.format(2.13), approve=True, preview=True)
    curating.api("post", f"imports/{batch.pk}/confirm/{query}")
    run_imports()
    assert (Measurement.objects.count(), served()) == (1, values)


def test_an_undo_names_the_edited_records_that_it_deletes(curating):
    batch = curating.upload(KOW.format(2.31), approve=True)
    curating.save(record := Measurement.objects.get(), value=2.13)
    named = f"Measurement {record.pk} ({record})."
    assert named in curating.get(batch, "undo")
    curating.decide_import(batch, "undo")
    assert batch.summary["edited"] == [named]


def test_an_undo_says_when_another_sources_figure_takes_over(curating):
    batch = curating.upload(KOW.format(2.13), approve=True)
    curating.upload(KOW.format(2.135).replace("Smith", "Jones"), approve=True)
    assert "For 1, that source" in curating.get(batch, "undo")


def test_a_deletion_shows_what_there_was_and_a_refused_one_all_that_is_in_the_way(curating):
    curating.upload(KOW.format(2.13), approve=True)
    curating.upload(SET.format(0.52), approve=True)
    refusal = curating.api("delete", f"solutes/{Solute.objects.get(name='benzene').pk}/").text
    assert ("1 measurement" in refusal, "1 descriptor set" in refusal) == (True, True)
    curating.api("delete", f"measurements/{Measurement.objects.get().pk}/")
    assert "<td>2.13</td><td>—</td>" in curating.get(ChangeSet.objects.first())
