import io

import pytest
from django.core.management import CommandError, call_command

from curation.importing.commit.undoing import undo
from curation.importing.loading import load_file
from curation.importing.options import Options
from curation.models import Citation, DescriptorSet, ImportBatch, Measurement, Solute, SystemParameters
from curation.tables import ReadError, read_table
from curation.tables.writing import FORMATS, write_table
from predictions.exports import records as datasets
from predictions.exports.systems import _literature
from predictions.snapshots.building import build
from predictions.training.freezing import freeze

pytestmark = pytest.mark.any_database

DESCRIPTORS = "name,cas,smiles,E,S,A,B,V,L,reference\nbenzene,71-43-2,c1ccccc1,0.61,0.52,0,0.14,0.7164,2.786,Ref 1993\n"


@pytest.mark.parametrize("text", [DESCRIPTORS, DESCRIPTORS.replace("E,S,A,B,V,L", "e,s,a,b,v,l")])
def test_descriptors_load_with_their_origin(load, text):
    load(text)
    (found,) = DescriptorSet.objects.approved()
    assert (found.solute.cas, found.E, found.A, found.L, found.B0) == ("71-43-2", 0.61, 0, 2.786, None)
    assert (found.reference.year, found.row, found.batch.file_name) == (1993, "Row 2", "table.csv")
    assert len(found.batch.checksum) == 64
    assert found.history.get().history_change_reason == found.batch.reason


def test_a_sentinel_is_a_gap_among_descriptors_and_a_qualifier_is_refused(load):
    report = load("smiles,E,S,L\nCCO,0.25,-123,1.49\nCCC,0,<0.1,1\nCCN,0.2,0.35,167.7\n")
    assert report.counts == {"new": 1, "refused": 2}
    assert "S = -123 marks a gap" in report.verdicts[0].reason
    assert list(DescriptorSet.objects.values_list("E", "S")) == [(0.25, None)]


def test_predicted_descriptors_are_marked(load):
    load("smiles,E,method\nCCO,0.25,QSPR prediction\n")
    assert DescriptorSet.objects.get().method == "predicted"


def test_a_solute_is_found_by_its_cas_number_or_name(load):
    report = load("cas,name,E\n108-88-3,,0.6\n,Phenol,0.8\n1975-05-08,,0.2\n,CO,0\n")
    assert [verdict.outcome for verdict in report.verdicts] == ["new", "new", "refused", "refused"]
    assert "75-05-8" in report.verdicts[2].reason
    assert set(DescriptorSet.objects.values_list("solute__smiles", "solute__looked_up_in")) == {
        ("Cc1ccccc1", "partdb's common names"),
        ("Oc1ccccc1", "chemicals"),
    }


@pytest.mark.parametrize(
    ("headers", "cells", "form"),
    [
        ("s,a,b,v,l,c", "1,2,3,4,5,6", "SABVL"),
        ("e,s,a,b,v,l,c", "1,1,2,3,4,0,6", "ESABV"),
        ("E,S,A,B,L,C", "1,1,2,3,4,6", "ESABL"),
    ],
)
def test_the_coefficients_tell_an_equations_form(load, headers, cells, form):
    report = load(f"solvent,origin,{headers}\nCCCCCC,literature,{cells}\ntoluene,calibrated,{cells}\n")
    assert report.counts == {"new": 1, "skipped": 1}
    found = SystemParameters.objects.get(solvent__name="CCCCCC")
    assert (found.form, found.a, found.c, found.against.name) == (form, 2, 6, "air")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("smiles,solvent,log_k,log_k_low,log_k_basis\nCCO,water,1,0,estimated\n", "output of `partdb predict`"),
        ("smiles,E,smiles_used\nCCO,1,CCO\n", "output of `partdb predict`"),
        ("smiles,value\nCCO,1\n", "which property"),
        ("smiles,log_k\nCCO,1\n", "no column is headed solvent"),
        ("smiles,solvent,Lg Ks\nCCO,water,1\n", "Cannot tell what the table holds"),
        ("solvent,log_k\nwater,1\n", "No column is headed smiles"),
        ("smiles,solvent,log_k,log_k\nCCO,water,1,2\n", "both hold log_k"),
        ("smiles,E\n", "no rows"),
    ],
)
def test_a_table_that_is_not_understood_is_refused_whole(load, text, message):
    with pytest.raises(ReadError, match=message):
        load(text)


def test_options_say_what_the_table_does_not(load):
    load(
        "Verbindung,Lg Ks\nCCO,1000\n",
        columns={"Verbindung": "smiles", "Lg Ks": "value"},
        solvent="water",
        unit="K",
        reference="doi:10.1000/x",
    )
    found = Measurement.objects.get()
    assert (found.value, found.solvent.name, found.reference.doi) == (3, "water", "10.1000/x")


def test_a_qsardb_archive_loads_with_its_unit_and_reference(site, sources):
    loaded = load_file(sources.parent / "formats" / "alcohol-boiling-points.qdb.zip", Options(), approve=True)
    assert loaded.report.counts == {"new": 58}
    methanol = Measurement.objects.get(solute__name="methanol")
    assert (methanol.property.key, methanol.value, methanol.reference.doi) == ("bp", 64.7, "10.3390/91201177")


def exported(folder, suffix):
    snapshot = build(freeze(), [])
    tables = {name: getattr(datasets, name)(snapshot) for name in ("references", "solutes", "solvents", "measurements")}
    tables["systems"] = _literature(snapshot, "systems")
    for name, table in tables.items():
        write_table(table.assign(snapshot=1), folder / f"{name}{suffix}")
    kept = {
        name: table.drop(columns=["id", "source", "credit", "terms"], errors="ignore") for name, table in tables.items()
    }
    return {name: sorted(table.round(9).to_csv(index=False).splitlines()) for name, table in kept.items()}


@pytest.mark.parametrize("suffix", FORMATS)
def test_exported_records_load_again_unchanged(load, tmp_path, suffix):
    load(DESCRIPTORS + '"=cis, flat",590-18-1,CC=CC,0.1,,,,,,-B\ntrans,624-64-6,CC=CC,0.2,,,,,,-B\n', "a.csv")
    ratios = "smiles,solvent,against,dG (kJ/mol),temperature,split\nCCO,octanol,water,<3,37,train\n"
    ratios += "C/C=C/C,CCn1cc[n+](C)c1.[Br-],,1 ± 0.1,,\n"
    load(ratios, "b.csv", reference="First 2001, doi:10.1000/first")
    load(ratios.replace("train", "test"), "c.csv", reference="Second 2002")
    load("smiles,solvent,solvent_kind,log_k\nCCO,olive oil,mixture,2\n", "d.csv")
    load("smiles,mp,solubility (mg/L)\nCC=O,-123 °C,2e5\n", "e.csv")
    load("smiles,value\nCCO,1e-7\n", "f.csv", property="odour", unit="ppm")
    load('solvent,e,s,a,b,l,c,n,covariance\nCCCCCC,0.1,0,0,0,0.9,0.3,20,"[1,1,1,1,0,1,1]"\n', "g.csv")
    before = exported(tmp_path, suffix)
    assert Citation.objects.count() == 2

    def load_all():
        files = [tmp_path / f"{name}{suffix}" for name in before]
        return {outcome for file in files for outcome in load_file(file, Options(), approve=True).report.counts}

    assert load_all() == {"duplicate"}
    for batch in ImportBatch.objects.filter(source="").order_by("-pk"):
        undo(batch, None)
    assert (Measurement.objects.count(), Solute.objects.count()) == (0, 2)
    assert load_all() == {"new", "duplicate"}
    assert exported(tmp_path, suffix) == before


def test_the_command_stores_the_good_rows_and_fails_for_the_others(site, tmp_path):
    (tmp_path / "in.csv").write_text("smiles;log Kow;note\nCCO;-0,31;a\nc1cccn1;0,75;=b\n")
    out, remarks = io.StringIO(), io.StringIO()
    with pytest.raises(CommandError, match="1 of 2 rows were refused"):
        call_command("load", tmp_path / "in.csv", "--refused", tmp_path / "no.xlsx", stdout=out, stderr=remarks)
    assert "1 new, 1 refused" in out.getvalue()
    assert "Row 3 (refused): Cannot place the double bonds" in remarks.getvalue()
    assert "Columns not read: “note”" in remarks.getvalue()
    assert list(Measurement.objects.values_list("value", "status")) == [(-0.31, "draft")]
    (row,) = read_table(tmp_path / "no.xlsx").frame.to_numpy().tolist()
    assert row[:3] == ["c1cccn1", "0,75", "=b"]
    assert "[nH]" in row[3]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["brown"], "neither a file nor a source"),
        (["opera", "--unit=K"], "do not apply"),
        (["opera", "--refused=a.doc"], "Cannot write"),
    ],
)
def test_the_command_explains_a_wrong_call(site, arguments, message):
    with pytest.raises(CommandError, match=message):
        call_command("load", *arguments)
