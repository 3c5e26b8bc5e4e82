"""Loading a published source settles which compound each solute is. On any other record, the same rules advise."""

import pytest
from django.core.management import call_command

from curation.checks.decisions import decide
from curation.checks.identity.settling import settle
from curation.domain.entries import CompoundEntry, MeasurementEntry, Publication, Row
from curation.importing import loading
from curation.importing.commit.undoing import undo
from curation.models import ChangeSet, CheckRun, Finding, ImportBatch, Measurement, Solute
from curation.sources.source import Source
from predictions.checks.runs import check_everything
from predictions.tasks import run_checks
from tests.curation.doors import everything
from tests.curation.records import log_k, open_findings, solute, stored

pytestmark = [pytest.mark.usefixtures("site"), pytest.mark.any_database]

FLAT_HEXITOL = "OCC(O)C(O)C(O)C(O)CO"
FIRST = [
    (CompoundEntry("ClC=CCl", "1,2-dichloroethylene, cis", "156-59-2"), -80),
    (CompoundEntry("ClC=CCl", "1,2-dichloroethylene, cis", "156-60-5"), -50),
    (CompoundEntry("ClC1C(Cl)C(Cl)C(Cl)C(Cl)C1Cl", "lindane", "58-89-9"), 113),
    (CompoundEntry("CC(=O)CC(C)=O", "acetylacetone", "123-54-6"), -23),
    (CompoundEntry(FLAT_HEXITOL), 130),
    (CompoundEntry("Clc1ccccc1"), -45),
]
SECOND = [
    (CompoundEntry("ClC1C(Cl)C(Cl)C(Cl)C(Cl)C1Cl", "beta-HCH"), 309),
    (CompoundEntry("CC(O)=CC(C)=O", "Acetylacetone"), -21),
    (CompoundEntry(FLAT_HEXITOL, "mannitol"), 166),
    (CompoundEntry(FLAT_HEXITOL, "sorbitol"), 95),
]


@pytest.fixture
def load_sources(monkeypatch):
    def run(*tables):
        for number, table in enumerate(tables):
            paper = Publication(f"Paper {number}")
            rows = [Row("Row", MeasurementEntry(compound, value, paper, property="mp")) for compound, value in table]
            source = Source(f"source {number}", "", "", "", lambda rows=rows: rows)
            monkeypatch.setattr(loading, "get_source", lambda _, source=source: source)
            loading.load_source(source.key, approve=True)

    return run


def melting_points():
    found = {}
    for name, value in Measurement.objects.approved().order_by("pk").values_list("solute__name", "value"):
        found.setdefault(name, []).append(value)
    return found


def test_isomers_part_and_twins_join_while_sources_load(load_sources):
    load_sources(FIRST, SECOND)
    assert melting_points() == {
        "cis-1,2-dichloroethylene": [-80],
        "trans-1,2-dichloroethylene": [-50],
        "lindane": [113],
        "beta-HCH": [309],
        "acetylacetone": [-23, -21],
        "": [130],
        "mannitol": [166],
        "sorbitol": [95],
        "chlorobenzene": [-45],
    }
    trans = Solute.objects.get(cas="156-60-5")
    assert (trans.smiles, trans.verification) == ("Cl/C=C/Cl", "confirmed")
    assert "for its CAS number" in trans.history.filter(smiles=trans.smiles).earliest().history_change_reason


def test_one_drawing_under_the_names_of_two_isomers_is_not_merged(load_sources):
    drawing = "CN(C)Cc1cccc(Cl)c1"
    meta = CompoundEntry(drawing, "3-chloro-n,n-dimethylbenzylamine", "15184-97-1")
    load_sources([(meta, 10)])
    solute(drawing, "4-chloro-n,n-dimethylbenzylamine")
    settle()
    assert Solute.objects.approved().filter(smiles=drawing).count() == 2


def test_each_merge_can_be_undone_by_itself_and_an_import_with_all_that_it_settled(load_sources, curating):
    before = everything()
    load_sources(FIRST, SECOND)
    curating.undo(ChangeSet.objects.get(kind="merge"))
    assert melting_points()["Acetylacetone"] == [-21]
    for batch in ImportBatch.objects.filter(source__startswith="source").order_by("-pk"):
        assert undo(batch, curating.user).obstacles == []
    assert everything() == before


def test_a_site_that_was_loaded_unsettled_gets_the_same_as_findings(load_sources, monkeypatch, curator, tmp_path):
    monkeypatch.setattr(loading, "settle", lambda batch: None)
    load_sources(FIRST, SECOND)
    check_everything()
    advice = {(finding.action, finding.source) for finding in open_findings() if finding.action}
    assert advice >= {
        ("Take the stereo", "source 0"),
        ("Merge them", "source 1"),
        ("Call it chlorobenzene", "source 0"),
    }
    decide(Finding.objects.get(action="Take the stereo", solute__cas="156-60-5"), "take-0", user=curator)
    assert Solute.objects.get(cas="156-60-5").smiles == "Cl/C=C/Cl"
    call_command("verify", "--settle", "-o", tmp_path / "findings.csv")
    assert not [finding for finding in open_findings() if finding.action]


def test_a_number_that_may_be_a_mixtures_gives_no_stereo_and_one_source_changes_no_structure():
    mixture = solute("CC=CC", "2-butene, mixed isomers", cas="624-64-6")
    misdrawn = solute("CCCO", "alcohol B", cas="67-63-0")
    settle()
    assert (stored(mixture).smiles, stored(misdrawn).smiles) == ("CC=CC", "CCCO")


def test_an_edit_is_verified_by_a_worker_and_gives_nobody_a_conflict(curating):
    added = curating.api("post", "solutes/", entered="CCCO", name="propan-2-ol", cas="67-63-0").json()
    log_k(Solute.objects.get(pk=added["id"]), "oil", "air", 2)
    run_checks()
    (finding,) = open_findings()
    assert (finding.solute.verification, finding.source) == ("mismatch", "admin or the API")
    assert curating.api("patch", f"solutes/{added['id']}/", entered="CC(C)O", version=1).status_code == 200
    run_checks()
    assert (stored(finding.solute).verification, open_findings()) == ("confirmed", [])
    assert set(CheckRun.objects.values_list("state", flat=True)) == {"done"}


def test_an_import_is_verified_by_a_worker(load):
    load("smiles,cas,mp\nCCO,64-17-5,-114\n")
    run_checks()
    assert Solute.objects.get(cas="64-17-5").verification == "confirmed"


def test_findings_are_filtered_by_source_and_a_page_shows_the_solutes_other_values(load_sources, curating):
    load_sources(FIRST, [(CompoundEntry("Clc1ccccc1"), 20)])
    log_k(Solute.objects.get(name="chlorobenzene"), "oil", "air", 3.33)
    check_everything()
    (finding,) = open_findings(Finding.Kind.DISAGREEMENT)
    for source, expected in (("source 1", [finding]), ("builtin", [])):
        listed = curating.client.get("/admin/curation/finding/", {"source": source, "kind__exact": finding.kind})
        assert list(listed.context["cl"].queryset) == expected
    page = curating.get(finding)
    assert ("3.33" in page, "source 1" in page) == (True, True)
