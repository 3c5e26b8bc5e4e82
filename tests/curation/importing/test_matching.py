import pytest

from curation.importing.commit.undoing import left_as_it_is, obstacle, undo
from curation.importing.match import plans
from curation.importing.match.plans import MODELS
from curation.models import Citation, DescriptorSet, ImportBatch, Measurement, Property, Proposal, Reference, Solute
from predictions.training.freezing import freeze

RATIOS = "smiles,solvent,against,log_k,reference\nCCO,CCCCCC,air,1.60,A\nCCN,CCCCCC,air,1.75,A\n"


def everything():
    """Every record, less its count of saves."""
    return [[row | {"version": 0} for row in model.objects.order_by("pk").values()] for model in MODELS]


def history():
    return [model.history.count() for model in MODELS], ImportBatch.objects.count()


def test_loading_twice_or_as_a_dry_run_changes_nothing(load):
    before = everything(), history()
    assert load(RATIOS, dry_run=True).counts == {"new": 2}
    assert (everything(), history()) == before
    load(RATIOS)
    before = everything(), history()
    assert load(RATIOS).counts == {"duplicate": 2}
    assert (everything(), history()) == before


def test_drafts_are_approved_by_loading_them_again(load):
    load(RATIOS, approve=False)
    assert not Measurement.objects.approved().exists()
    assert load(RATIOS).counts == {"changed": 2}
    assert Measurement.objects.approved().count() == Measurement.objects.count() == 2


def test_a_rejected_value_does_not_come_back(load):
    load(RATIOS)
    Measurement.objects.update(status="rejected")
    assert load(RATIOS).counts == {"duplicate": 2}
    assert not Measurement.objects.approved().exists()


def test_accepted_rows_commit_together(load, monkeypatch):
    create, before = plans.create_records, everything()

    def failing(records, **options):
        if records and isinstance(records[0], Measurement):
            raise OSError("The disk is full")
        return create(records, **options)

    monkeypatch.setattr(plans, "create_records", failing)
    with pytest.raises(OSError, match="disk"):
        load(RATIOS)
    assert everything() == before


def test_a_refused_row_leaves_nothing_behind(load):
    before = everything()
    report = load(f"smiles,name,solvent,log_k,reference\nCCO,{'x' * 1001},CCCCCC,1,A\nCCN,,CCCCCC,?,B\n")
    assert report.counts == {"refused": 2}
    assert load(f"smiles,solvent,solvent_kind,log_k\nCCO,{'x' * 501},mixture,1\n").counts == {"refused": 1}
    assert everything() == before


@pytest.mark.parametrize(
    ("table", "outcome"),
    [
        ("smiles,solvent,log_k\nCC=CC,water,1.23", "republished"),
        ("smiles,solvent,against,log_k\nCC=CC,air,water,-1.23", "republished"),
        ("smiles,solvent,dG (kcal/mol)\nCC=CC,water,-1.68", "republished"),
        ("smiles,solvent,log_k,temperature\nC/C=C/C,water,1.23,298", "republished"),
        ("smiles,solvent,log_k\nCC=CC,water,1.25", "new"),
        ("smiles,solvent,against,log_k\nCC=CC,air,water,1.23", "new"),
        ("smiles,solvent,log_k,temperature\nCC=CC,water,1.23,310", "new"),
        ("smiles,solvent,log_k\nCC=CC,water,<1.23", "new"),
        ("smiles,solvent,log_k\n[2H]CC=CC,water,1.23", "new"),
        ("smiles,solvent,log_k\nCCC=C,water,1.23", "new"),
    ],
)
def test_a_republished_value_counts_once_and_keeps_every_citation(load, table, outcome):
    load("smiles,solvent,log_k,reference,split\nCC=CC,water,1.23,First,train\n", "first.csv")
    header, row = table.splitlines()
    second = f"{header},reference,split\n{row},Second,test\n"
    assert load(second).counts == {outcome: 1}
    assert load(second).counts == {"duplicate": 1}
    if outcome == "republished":
        citation = Citation.objects.get(measurement=Measurement.objects.get(split="train"))
        assert (citation.reference.citation, citation.split) == ("Second", "validate")
        assert citation.value == pytest.approx(1.23, abs=0.005)
    else:
        assert (Measurement.objects.count(), Citation.objects.count()) == (2, 0)


def test_stereoisomers_keep_their_own_values(load):
    load("smiles,log Kow,reference\nC/C=C/C,2.31,A\n", "a.csv")
    assert load("smiles,log Kow,reference\nC/C=C\\C,2.31,B\n").counts == {"new": 1}


def test_within_a_file_a_repeat_is_dropped_and_a_replicate_kept(load):
    report = load("smiles,log Kow\nCCO,-0.31\nOCC,-0.31\nCCO,-0.30\n")
    assert [verdict.outcome for verdict in report.verdicts] == ["new", "duplicate", "new"]
    assert report.verdicts[1].reason == "The same as Row 2."


def test_an_edited_file_corrects_its_values_if_asked_and_otherwise_adds_replicates(load):
    load(RATIOS)
    (changed, _) = load(RATIOS.replace("1.60", "1.66"), replace=True).verdicts
    assert (changed.outcome, changed.reason[:16]) == ("changed", "value 1.6 → 1.66")
    assert load(RATIOS.replace("1.60", "1.70"), "other.csv").counts == {"new": 1, "duplicate": 1}
    assert sorted(Measurement.objects.values_list("value", flat=True)) == [1.66, 1.7, 1.75]


def test_a_replicate_added_above_an_old_row_does_not_overwrite_it(load):
    load("smiles,log Kow\nCCO,-0.31\n")
    assert load("smiles,log Kow\nCCO,-0.2\nCCO,-0.31\n").counts == {"new": 1, "duplicate": 1}


def test_without_approval_a_correction_leaves_the_approved_record_alone(load):
    load("smiles,E,S,reference\nCCO,0.25,0.42,A\n")
    load("smiles,E,reference\nCCO,0.3,A\n", approve=False, replace=True)
    assert list(DescriptorSet.objects.approved().values_list("E", "S")) == [(0.25, 0.42)]
    assert Proposal.objects.get().after == {"E": 0.3}


def test_identity_is_the_inchikey_and_the_registry_numbers(load):
    load("smiles\nCCO\nCC=CC\n", "a.csv")
    load("name,cas,smiles\nethanol,64-17-5,OCC\ncis,590-18-1,CC=CC\ntrans,624-64-6,CC=CC\n", "b.csv")
    assert list(Solute.objects.filter(form="CCO").values_list("name", "cas")) == [("ethanol", "64-17-5")]
    assert sorted(Solute.objects.filter(form="CC=CC").values_list("cas", flat=True)) == ["", "590-18-1", "624-64-6"]
    load("cas,smiles,bp\n624-64-6,C/C=C/C,0.9\n", "c.csv")
    assert Measurement.objects.get().solute.name == "trans"


def test_a_flat_drawing_joins_one_of_two_mirror_images_but_not_cis_or_trans(load):
    load("cas,smiles\n78-92-2,CCC(C)O\n4221-99-2,CCC(C)O\n590-18-1,CC=CC\n624-64-6,CC=CC\n", "a.csv")
    load("smiles,bp\nCCC(C)O,99.5\nCC=CC,2\n")
    assert dict(Measurement.objects.values_list("solute__form", "solute__cas")) == {"CCC(C)O": "78-92-2", "CC=CC": ""}


def test_a_citation_is_found_whatever_its_spaces(load):
    Reference.objects.create(citation="At 298\u202fK,\n\u200b2019", status="approved")
    assert "references" not in load('smiles,bp,reference\nCCO,78,"at 298 K, 2019"\n').created


def test_too_many_values_of_one_quantity_are_refused(load, monkeypatch):
    monkeypatch.setattr(plans, "MAX_ALIKE", 2)
    assert load("smiles,bp\n" + "".join(f"CCO,{n}\n" for n in range(5))).counts == {"new": 3, "refused": 2}


def test_measured_points_give_a_solvent_its_state(load):
    load("smiles,solvent,log_k\nCCO,CC(C)(C)O,3\nCCO,CCCCCC,2\nCCO,CCCC,2\n", "a.csv")
    load("smiles,mp,bp\nCC(C)(C)O,25.8,\nCCCCCC,-95,69\nCCCC,,-0.5\n")
    states = freeze().phases.set_index("form").state
    assert list(states[["CC(C)(C)O", "CCCCCC", "CCCC"]]) == ["solid", "liquid", "gas"]


def test_undoing_restores_what_was_there(load):
    load(RATIOS, approve=False)
    load("smiles,E,reference\nCCC,0.1,A\n", "sets.csv")
    before = everything()
    load(RATIOS.replace("1.60", "1.66") + "CCCl,toluene,water,2,B\n", replace=True)
    load("smiles,cas,E,S,reference\nCCC,74-98-6,0,0,A\n", "better.csv", replace=True)
    load("smiles,value\nCCO,3\n", "new.csv", property="odour")
    first, _, *later = ImportBatch.objects.filter(source="").order_by("pk")
    assert "Undo it first" in obstacle(first)
    assert [list(left_as_it_is(undo(batch, None))) for batch in reversed(later)] == [[], [], []]
    assert everything() == before
    assert not Property.objects.filter(key="odour").exists()
    assert Measurement.history.filter(history_type="-").count() == 2
    assert obstacle(first) == ""


def test_undoing_keeps_what_other_imports_gave_or_need(load):
    load(RATIOS, "first.csv")
    load("smiles,solvent,log_k,reference,split\nCCO,CCCCCC,1.604,B,test\n", "second.csv")
    assert sum(map(len, undo(ImportBatch.objects.get(file_name="first.csv"), None).needed.values())) == 3
    kept = Measurement.objects.approved().get()
    assert (kept.value, kept.reference.citation, kept.split, str(kept.batch)) == (1.604, "B", "validate", "second.csv")
    assert not Citation.objects.exists()
    assert load(RATIOS, "first.csv").counts == {"new": 1, "republished": 1}
