import io
from dataclasses import replace

import pandas as pd
import pytest
from django.core.management import CommandError, call_command

from curation.editing.submitting import edit
from curation.importing import builtin
from curation.importing.commit.undoing import undo
from curation.importing.loading import load_file
from curation.importing.options import Options
from curation.models import (
    Citation,
    DescriptorSet,
    ImportBatch,
    Measurement,
    Property,
    Reference,
    Solute,
    Solvent,
    SystemParameters,
)
from predictions.exports.bibtex import entry
from predictions.exports.catalogue import DATASETS, dataset, fingerprint, release_files, write_dataset
from predictions.predictor.predictor import Predictor
from predictions.snapshots.building import build
from predictions.snapshots.snapshot import Snapshot, starter
from predictions.training.freezing import freeze

ORDER = ["references", "solutes", "descriptor_sets", "solvents", "systems", "measurements"]
OF_THE_SITE = ["id", "source", "credit", "terms", "snapshot", "verification"]


def frozen():
    """The database's records, with the starter's estimating models."""
    own, fitted = build(freeze(), []), starter()
    for part in fitted.manifest.parts():
        own.store.put(fitted.store.get(part))
    return Snapshot(1, replace(own.manifest, models=fitted.manifest.models), own.store)


@pytest.fixture
def awkward_site(sample_site):
    """The sample, with a record of each awkward kind."""
    keep = Solute.objects.filter(phases__isnull=False) | Solute.objects.filter(name__in=["phenol", "benzene"])
    Citation.objects.exclude(measurement__solute__in=keep).delete()
    for model in (Measurement, DescriptorSet):
        model.objects.exclude(solute__in=keep).delete()
    Solute.objects.exclude(pk__in=keep).delete()

    def add(model, **values):
        return model.objects.create(status="approved", **values)

    paper = add(Reference, citation='=Müller, "K; values", 1999', doi="10.1000/x_1", year=1999)
    cis, trans = (
        add(Solute, name=name, cas=cas, entered="ClC=CCl", synonyms=f"{name} 1\n{name} 2")
        for name, cas in [("cis", "156-59-2"), ("trans", "156-60-5")]
    )
    salt = add(Solute, name="a salt", entered="CC(=O)[O-].[Na+]")
    ionic = add(Solvent, name="an ionic liquid", kind="ionic liquid", cation="CCn1cc[n+](C)c1", anion="F[B-](F)(F)F")
    air, water = Solvent.objects.get(name="air"), Solvent.objects.get(name="water")
    carbon, wet = Solvent.objects.get(name="soil organic carbon"), Solvent.objects.get(wet=True)
    cited = {"reference": paper, "reported_value": "1", "reported_unit": "log K"}
    first = add(
        Measurement, solute=cis, solvent=ionic, against=air, value=-1 / 3, temperature=313.15, uncertainty=0.02, **cited
    )
    add(
        Citation,
        measurement=first,
        reference=Reference.objects.first(),
        split="train",
        value=-0.33,
        reported_value="0.47",
        reported_unit="K",
    )
    add(Measurement, solute=trans, solvent=water, against=wet, value=-2.0, qualifier="<", derivation="By eye", **cited)
    add(Measurement, solute=trans, solvent=carbon, against=water, value=1.5, outlier=True, split="validate", **cited)
    add(Measurement, solute=salt, property=Property.objects.get(key="log_s"), value=0.7, state="solid", **cited)
    add(DescriptorSet, solute=cis, S=0.61, B0=0.05, reference=paper)
    add(
        DescriptorSet,
        solute=cis,
        E=0.44,
        S=0.6,
        A=0.1,
        B=0.05,
        L=2.4,
        method="fitted",
        reference=Reference.objects.first(),
    )
    add(
        SystemParameters,
        solvent=ionic,
        against=air,
        form="ESABL",
        e=0.1,
        s=2.0,
        a=3.0,
        b=0.5,
        l=0.6,
        c=-0.5,
        n=40,
        covariance=[0.1] * 7,
        temperature=None,
        reference=paper,
    )


def exported(folder, suffix):
    snapshot = frozen()
    for name in ORDER:
        write_dataset(snapshot, name, folder / f"{name}{suffix}")
    return [folder / f"{name}{suffix}" for name in ORDER]


def contents():
    snapshot = frozen()
    tables = {name: dataset(snapshot, name).drop(columns=OF_THE_SITE, errors="ignore") for name in ORDER}
    tables["systems"] = tables["systems"].query("origin == 'literature'")
    return {name: table.sort_values(list(table.columns), ignore_index=True) for name, table in tables.items()}


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", ".json", ".sdf"])
def test_loading_an_export_into_its_own_site_changes_nothing(awkward_site, tmp_path, suffix):
    for file in exported(tmp_path, suffix):
        report = load_file(file, Options(), approve=True).report
        others = [verdict for verdict in report.verdicts if verdict.outcome not in ("duplicate", "skipped")]
        assert (others, report.created) == ([], {}), file.name
        assert report.counts["duplicate"]


def test_loading_an_export_into_an_empty_site_gives_the_same_records(awkward_site, tmp_path):
    before, files = contents(), exported(tmp_path, ".csv")
    Property.objects.filter(solvent__isnull=False).delete()
    for model in (Citation, Measurement, SystemParameters, DescriptorSet, Solvent, Solute, Reference):
        model.objects.all().delete()
    for file in files:
        assert load_file(file, Options(), approve=True).report.rows("refused") == []
    for name, table in contents().items():
        pd.testing.assert_frame_equal(table, before[name], obj=name)


def test_each_row_keeps_its_own_terms_and_each_citation_its_figure_through_an_export(db, tmp_path):
    builtin.install()
    for terms, rows in (
        ("CC0", "CCO,-114,A\n"),
        ("Non-commercial", "CCO,-114.3,B\nCCN,-81,B\n"),
        ("", "CCCl,-139,C\n"),
    ):
        (tmp_path / "results.csv").write_text("smiles,mp,reference\n" + rows)
        load_file(tmp_path / "results.csv", Options(terms=terms), approve=True)

    def melting_points():
        rows = dataset(frozen(), "measurements").query("property == 'mp'")
        return rows[["smiles", "terms", "also_in_figures"]].to_numpy().tolist()

    expected = [["CCO", "CC0", "-114.3 | -114.3 | °C"], ["CCN", "Non-commercial", ""], ["CCCl", "", ""]]
    assert melting_points() == expected
    write_dataset(frozen(), "measurements", tmp_path / "export.csv")
    for batch in ImportBatch.objects.filter(source="").order_by("-pk"):
        undo(batch, None)
    load_file(tmp_path / "export.csv", Options(), approve=True)
    assert melting_points() == expected
    assert Citation.objects.get(reference__citation="B").value == -114.3


def test_an_edited_export_corrects_only_if_asked_and_an_old_one_reverts_nothing(awkward_site, tmp_path, curator):
    table = dataset(frozen(), "measurements")
    edited, corrected, flagged = Measurement.objects.filter(solvent__isnull=False, outlier=False).order_by("pk")[:3]
    edit(corrected, {"value": 1.11}, user=curator, reason="")
    edit(flagged, {"outlier": True}, user=curator, reason="")
    table.loc[table.id == edited.pk, "log_k"] = 2.22
    table.to_csv(tmp_path / "edited.csv", index=False)
    for replace_values, outcome, value in ((False, "refused", edited.value), (True, "changed", 2.22)):
        report = load_file(tmp_path / "edited.csv", Options(replace=replace_values), approve=True).report
        assert report.counts == {outcome: 1, "duplicate": len(table) - 1}
        now = Measurement.objects.in_bulk()
        assert (now[edited.pk].value, now[corrected.pk].value, now[flagged.pk].outlier) == (value, 1.11, True)


def test_one_snapshot_always_gives_the_same_rows(sample_snapshot, tmp_path):
    sample_snapshot.write(tmp_path / "snapshot.zip")
    reopened = Snapshot.open(tmp_path / "snapshot.zip")
    files = release_files(sample_snapshot)
    assert files == release_files(reopened)
    assert set(files) == {f"{name}.csv" for name in DATASETS} | {"references.bib", "TERMS.txt"}
    assert fingerprint(reopened, "solutes", ".csv") == fingerprint(sample_snapshot, "solutes", ".csv")
    assert fingerprint(reopened, "solutes", ".csv") != fingerprint(starter(), "solutes", ".csv")


def test_systems_are_the_equations_that_answer(sample_snapshot):
    table, predictor = dataset(sample_snapshot, "systems"), Predictor(sample_snapshot)
    assert set(table.origin) == {"literature", "calibrated", "estimated"}
    assert set(table.query("origin == 'calibrated'").solvent) == {"water", "hexane", "toluene", "ethanol"}
    row = table.query("origin == 'estimated'").iloc[-1]
    (route,) = predictor.routes([predictor.phase(row.solvent_smiles)], predictor.phases.air)
    assert row[list("sabvlc")].tolist() == pytest.approx(route.coefficients[1:], abs=1e-6)


def test_rows_carry_their_reference_credit_and_terms(sample_snapshot):
    liver = dataset(sample_snapshot, "measurements").query("property == 'log_p_liver'")
    assert len(liver)
    assert (liver[["reference", "credit", "terms"]] != "").all(axis=None)


@pytest.mark.parametrize("name", DATASETS)
def test_a_snapshot_without_measurements_still_exports(name):
    write_dataset(starter(), name, file := io.BytesIO(), ".csv")
    assert file.getvalue().startswith(b"id,")


def test_bibtex_keeps_text_as_text():
    assert entry(7, "Ångström & Co, 50% {x \\input", "10.1/a_b", 1999.0) == (
        "@misc{angstrom1999-7,\n  key = {Angstrom},\n"
        "  howpublished = {Ångström \\& Co, 50\\% \\textbraceleft{}x \\textbackslash{}input},\n"
        "  year = {1999},\n  doi = {10.1/a_b},\n}\n"
    )


def test_the_command(sample_site, tmp_path):
    call_command("export", "solvents", "-o", tmp_path / "solvents.xlsx", "--snapshot", "1")
    assert len(pd.read_excel(tmp_path / "solvents.xlsx", engine="calamine")) == Solvent.objects.count()
    for arguments, reason in [
        (["-o", tmp_path / "x.bib"], "End the name"),
        (["-o", tmp_path / "x.csv", "--snapshot=9"], "no snapshot 9"),
    ]:
        with pytest.raises(CommandError, match=reason):
            call_command("export", "solvents", *arguments)
