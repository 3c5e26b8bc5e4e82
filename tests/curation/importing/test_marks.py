"""Origins and confirmations in files and exports, and a revised source's marks on a site that has loaded it."""

from dataclasses import replace

import pytest

from curation.domain.entries import CompoundEntry, MeasurementEntry, Publication, Row
from curation.editing.bulk import delete_records
from curation.editing.submitting import confirm, edit
from curation.importing.commit.undoing import undo
from curation.importing.loading import load_source
from curation.models import Citation, ImportBatch, Measurement, Proposal, Reference
from curation.models.freezing import freeze_records
from curation.sources import solvatum
from predictions.exports.catalogue import dataset
from tests.curation.doors import everything
from tests.predictions.exports.test_catalogue import frozen

HEADER = "smiles,log_kow,reference,origin,confirmed\n"


def exported():
    return dataset(frozen(), "measurements")


def test_a_restated_descriptor_counts_only_while_someone_publishes_it_as_a_measurement(load):
    load(HEADER + "CCO,-0.31,A,descriptor,\nCCN,-0.13,A,our laboratory,\n")
    load(HEADER + "CCO,-0.31,B,descriptor,\n")
    assert freeze_records().plain_measurements.value.tolist() == [-0.13]
    assert exported().origin.tolist() == ["descriptor", ""]

    load(HEADER + "CCO,-0.31,C,indirect,\n")
    assert freeze_records().plain_measurements.origin.tolist() == ["indirect", ""]
    assert load(exported().to_csv(index=False), replace=True).counts == {"duplicate": 2}
    undo(Citation.objects.get(reference__citation="C").batch, None)
    assert freeze_records().plain_measurements.value.tolist() == [-0.13]


def test_a_value_that_passes_to_another_import_takes_that_ones_origin(load):
    load(HEADER + "CCO,-0.31,A,descriptor,\n")
    load(HEADER + "CCO,-0.31,B,,\n")
    undo(Measurement.objects.get().batch, None)
    assert Measurement.objects.get().origin == ""


@pytest.mark.parametrize("approve", [True, False])
def test_a_file_confirms_only_if_it_is_approved_at_once(load, approve):
    (verdict,) = load(HEADER + "CCO,-0.31,A,,yes\n", approve=approve).verdicts
    assert Measurement.objects.get().confirmed == approve
    assert ("Only a curator" in verdict.reason) != approve


def test_a_confirmed_outlier_is_refused(load):
    assert load("smiles,log_kow,outlier,confirmed\nCCO,-0.31,yes,yes\n").counts == {"refused": 1}


def test_an_export_carries_the_marks_to_another_site(load):
    load(HEADER + "CCO,-0.31,A,descriptor,\nCCN,-0.13,A,indirect,yes\n")
    load(HEADER + "CCO,-0.31,B,descriptor,\n")
    before = exported()
    for batch in ImportBatch.objects.filter(source="").order_by("-pk"):
        undo(batch, None)
    load(before.to_csv(index=False))
    assert exported()[["origin", "confirmed"]].to_numpy().tolist() == [["descriptor", "no"], ["indirect", "yes"]]


def test_an_older_export_takes_no_mark_off(load, curator):
    load(HEADER + "CCO,-0.31,A,indirect,\n")
    older = exported()
    confirm(Measurement.objects.all(), user=curator)
    for table in (older, older.drop(columns=["origin", "confirmed"])):
        assert load(table.to_csv(index=False), replace=True).counts == {"duplicate": 1}
    assert Measurement.objects.filter(origin="indirect", confirmed=True).exists()


def test_an_edited_export_proposes_a_confirmation_and_a_corrected_one_ends_it(load):
    load(HEADER + "CCO,-0.31,A,,\n")
    edited = exported().assign(confirmed="yes")
    load(edited.to_csv(index=False), replace=True, approve=False)
    assert (Proposal.objects.get().after, Measurement.objects.get().confirmed) == ({"confirmed": True}, False)
    load(edited.to_csv(index=False), replace=True)
    assert Measurement.objects.get().confirmed
    load(edited.assign(log_k=-0.5).to_csv(index=False), replace=True)
    assert Measurement.objects.filter(value=-0.5, confirmed=False).exists()


@pytest.fixture
def publish(site, monkeypatch):
    """Puts four made-up values in the place of a source, read by that revision with those marks."""

    def run(revision, reference="A compilation", approve=True, **marks):
        rows = [
            Row(smiles, MeasurementEntry(CompoundEntry(smiles), 1.0, Publication(reference), property="mp", **marks))
            for smiles in ("CCO", "CCN", "CCS", "CCF")
        ]
        monkeypatch.setattr(
            solvatum, "SOURCE", replace(solvatum.SOURCE, read=lambda: rows, files=(), revision=revision)
        )
        monkeypatch.setattr("curation.importing.loading.settle", lambda batch: None)
        return load_source("solvatum", approve=approve)

    return run


def test_a_revised_source_marks_its_records_and_leaves_the_curators_work(publish, load, curator):
    load("smiles,mp,reference\nCCF,1.0,A paper\n")
    publish(0)
    edit(Measurement.objects.get(row="CCN"), {"value": 2.0, "derivation": "By eye"}, user=curator, reason="")
    delete_records(Measurement.objects.filter(row="CCS"), user=curator, reason="")
    before, marks = everything(), {"reference": "The paper", "origin": "indirect", "derivation": "Computed"}

    assert publish(1, approve=False, **marks).counts == {"duplicate": 1, "skipped": 3}
    assert publish(1, **marks).counts == {"changed": 3, "duplicate": 1}
    own = Measurement.objects.filter(batch__source="solvatum").order_by("pk")
    assert list(own.values_list("value", "origin", "derivation", "reference__citation")) == [
        (1.0, "indirect", "Computed", "The paper"),
        (2.0, "indirect", "By eye", "The paper"),
    ]
    assert list(Citation.objects.values_list("origin", "reference__citation")) == [("indirect", "The paper")]
    assert publish(1, **marks) is None
    undo(ImportBatch.objects.latest("pk"), None)
    assert everything() == before


def test_a_revised_source_approves_its_drafts_and_keeps_a_reference_that_was_reworded(publish, curator):
    publish(0, approve=False)
    edit(Reference.objects.get(citation="A compilation"), {"citation": "A handbook"}, user=curator, reason="")
    publish(1, origin="indirect")
    assert Measurement.objects.approved().filter(origin="indirect", reference__citation="A handbook").count() == 4


def test_an_approved_file_confirms_a_value_that_is_on_record_already(load):
    load(HEADER + "CCO,-0.31,A,,\n")
    assert load(HEADER + "CCO,-0.31,B,,yes\n").counts == {"changed": 1}
    assert (Measurement.objects.get().confirmed, Citation.objects.count()) == (True, 1)
