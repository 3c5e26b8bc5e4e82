import csv

import pytest
from django.core.management import CommandError, call_command

from curation.admin.display import admin_url
from curation.checks.queue import Kind
from curation.checks.runs import request_checks
from curation.checks.tables import Tables
from curation.editing.bulk import create_records, update_records
from curation.models import CheckRun, DescriptorSet, Finding, Measurement, Property, Solute
from predictions.checks.by_models import implausible_values
from predictions.checks.runs import check_everything, work_through
from tests.curation.records import open_findings, reference, solute, stored
from tests.curation.stand_in import service  # noqa: F401


@pytest.fixture(autouse=True)
def _without_java(monkeypatch):
    monkeypatch.setenv("PATH", "")


def spoil(model, smiles, **values):
    rows = model.objects.filter(solute__smiles=smiles)
    update_records(model.objects.filter(pk=rows.latest("pk").pk), user=None, reason="Planted", **values)
    return rows.latest("pk")


def test_planted_errors_head_the_new_findings_with_their_repairs(sample_site, client, curator):
    check_everything()
    known = Finding.objects.values_list("pk", flat=True).order_by("pk").last() or 0
    was = {smiles: DescriptorSet.objects.get(solute__smiles=smiles) for smiles in ("CCCCCCCN", "CCCCCC#N")}
    shifted = spoil(DescriptorSet, "CCCCCCCN", L=was["CCCCCCCN"].L * 10)
    swapped = spoil(DescriptorSet, "CCCCCC#N", E=was["CCCCCC#N"].S, S=was["CCCCCC#N"].E)
    far = spoil(Measurement, "c1ccccc1", value=9)
    check_everything()
    new = list(Finding.objects.filter(pk__gt=known))
    assert {finding.solute for finding in new[:3]} == {shifted.solute, swapped.solute, far.solute}
    assert far.findings.get(kind=Kind.RESIDUAL).severity > 50

    client.force_login(curator)
    for finding in new:
        assert client.get(admin_url(finding, "change", finding.pk)).status_code == 200
    for record in (shifted, swapped):
        client.post(admin_url(Finding, "change", record.findings.get(kind=Kind.DESCRIPTORS).pk), {"choice": "take-0"})
        assert (stored(record).E, stored(record).L) == (was[record.solute.smiles].E, was[record.solute.smiles].L)


def test_a_property_value_that_its_neighbours_contradict_is_found(sample_site):
    boiling, solutes = Property.objects.get(key="bp"), Solute.objects.filter(descriptor_sets__isnull=False)
    values = [
        Measurement(solute_id=pk, property=boiling, value=45 * size - 50, reference=reference())
        for pk, size in solutes.values_list("pk", "descriptor_sets__L")
    ]
    in_kelvin = values[100]
    in_kelvin.value += 273
    create_records(values, user=None, reason="Made up")
    candidates = sorted(implausible_values(Tables.read(), ()), key=lambda candidate: -candidate.severity)
    assert candidates[0].measurements == (in_kelvin.pk,)
    assert len(candidates) < 5


@pytest.mark.django_db
def test_verify_writes_the_open_findings_gravest_first(tmp_path):
    solute("CC#N", "=acetonitrile", cas="1975-05-08")
    solute("CCCO", cas="67-63-0")
    call_command("verify", "-o", tmp_path / "findings.csv")
    header, first, second = csv.reader((tmp_path / "findings.csv").read_text("utf-8-sig").splitlines())
    assert header == ["kind", "name", "cas", "smiles", "detail", "id", "severity", "source", "suggested_action"]
    assert (first[:4], second[0]) == (["structure mismatch", "", "67-63-0", "CCCO"], "cas date")
    with pytest.raises(CommandError, match="format"):
        call_command("verify", "-o", tmp_path / "findings.doc")


def test_checks_started_in_admin_run_once_and_ask_no_outside_service(client, curator, contributor, service):  # noqa: F811
    solute("CCCO", cas="67-63-0")
    client.force_login(contributor)
    assert client.post(admin_url(CheckRun, "start")).status_code == 403
    client.force_login(curator)
    for _ in range(2):
        client.post(admin_url(CheckRun, "start"))
    work_through()
    assert "1 mismatch" in client.get(admin_url(CheckRun, "changelist")).text
    assert (CheckRun.objects.get().state, len(open_findings()), service.asked) == ("done", 1, [])


def test_a_run_keeps_what_pubchem_said_before_it_failed(curator, service):  # noqa: F811
    first, _ = solute("CCO", "made-up name"), solute("CCN", "another made-up name")
    service.replies += [(200, {"PropertyTable": {"Properties": [{"SMILES": "CCO"}]}}), *[(500, "")] * 3]
    request_checks(curator, ask_pubchem=Solute.objects.all())
    work_through()
    assert "1 of 2" in CheckRun.objects.get(state="done").summary
    assert stored(first).verification == "confirmed"
