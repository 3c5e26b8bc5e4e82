import csv
from dataclasses import replace

import numpy as np
import pytest
from django.core.management import call_command

from curation.admin.display import admin_url
from curation.checks.queue import Kind, update_queue
from curation.editing.bulk import delete_records, update_records
from curation.models import DescriptorSet, Finding, Measurement, SystemParameters
from predictions.checks.equations import departed_equations
from predictions.methods.systems import SYSTEMS
from predictions.science.lfer.equations import design_matrix
from predictions.training.freezing import freeze
from tests.curation.records import APPROVED, descriptors, log_k, phase, reference, solute, stored

pytestmark = [pytest.mark.django_db, pytest.mark.any_database]

TRUE = np.array([0, 1.2, 3.0, 0.9, 0.5, 0.7, -0.2])


@pytest.fixture(autouse=True)
def _oil(db, monkeypatch):
    """Thirty solutes whose values in oil follow TRUE."""
    monkeypatch.setenv("PATH", "")
    rng = np.random.default_rng(0)
    sets = rng.uniform((0, 0, 0, 0, 0.3, 1), (1, 1, 0.6, 1, 2, 8), (30, 6))
    for carbons, (row, value) in enumerate(zip(sets, design_matrix(sets) @ TRUE, strict=True), 1):
        alcohol = solute("C" * carbons + "O")
        descriptors(alcohol, **dict(zip("ESABVL", row, strict=True)))
        log_k(alcohol, "oil", air().name, value + rng.normal(0, 0.1))


def air():
    return phase("air", kind="air")


def publish(sign=1, **fields):
    ends = dict(zip(("solvent", "against")[::sign], (phase("oil"), air()), strict=True))
    coefficients = dict(zip("sabvlc", sign * TRUE[1:], strict=True))
    return SystemParameters.objects.create(
        **APPROVED | ends | coefficients | {"rmse": 0.1, "reference": reference()} | fields
    )


def departures(records=None):
    records = records or freeze()
    return list(departed_equations(SYSTEMS.fit(SYSTEMS.rows(records), {}).model.systems, records))


@pytest.mark.parametrize("fields", [{}, {"sign": -1}, {"c": 0.1}, {"c": 2, "temperature": 350}, {"c": 1, "rmse": 0.6}])
def test_an_equation_that_is_near_or_for_another_temperature_or_rough_is_not_doubted(fields):
    publish(**fields)
    assert departures() == []


@pytest.mark.parametrize("sign", [1, -1])
def test_a_departure_names_the_coefficient_the_shift_and_the_source(sign):
    record = publish(sign, c=sign * 1.3)
    (candidate,) = departures()
    assert candidate.system == record.pk
    for words in (
        "oil against air",
        "by 1.47 log units for typical solutes",
        "c from 1.30 to -0.",
        "admin or the API (100%)",
    ):
        assert words in candidate.detail
    assert "a from" not in candidate.detail


def test_equations_of_different_forms_are_compared_by_their_log_k_alone():
    publish(form="ESABL", e=0, v=None, c=2)
    assert "different forms" in departures()[0].detail


def test_a_bend_that_spares_typical_solutes_is_found_on_the_solutes_of_its_source():
    publish(l=0.4, c=0.6)
    records = freeze()
    large = records.descriptors.solute_id[records.descriptors.L > 6]
    rows = records["measurements"]
    sourced = rows.assign(source=np.where(rows.solute_id.isin(large), "waxes", "others"))
    (candidate,) = departures(records.replace(measurements=sourced))
    assert "for those of waxes" in candidate.detail
    assert "The pull comes from the rows of waxes" in candidate.detail


def test_a_decision_holds_until_the_measurements_change():
    publish(c=1.3)
    records = freeze()
    systems = SYSTEMS.fit(SYSTEMS.rows(records), {}).model.calibrated
    refitted = [
        replace(each, equation=replace(each.equation, coefficients=each.equation.coefficients + 0.001))
        for each in systems
    ]
    (key,) = {next(departed_equations(each, records)).key for each in (systems, refitted)}
    first = Measurement.objects.earliest("pk")
    update_records(Measurement.objects.filter(pk=first.pk), user=None, reason="Typo", value=first.value + 0.01)
    assert departures()[0].key != key


def test_verify_lists_a_departure_and_admin_links_it_with_its_equation(tmp_path, client, curator):
    record = publish(c=1.3)
    # These descriptors have nothing to do with the structures, so they would be disputed and calibrate nothing.
    DescriptorSet.objects.update(pinned=True)
    Measurement.objects.update(confirmed=True)
    call_command("verify", "-o", tmp_path / "findings.csv")
    assert Kind.EQUATION in [row[0] for row in csv.reader((tmp_path / "findings.csv").read_text("utf-8").splitlines())]
    client.force_login(curator)
    of_finding, of_record = (admin_url(each, "change", each.pk) for each in (record.findings.get(), record))
    page = client.get(of_finding).text
    assert all(words in page for words in (of_record, "1.300", "Flag as an outlier", "Keep as it is"))
    assert "Confirm the value" not in page
    assert of_finding in client.get(of_record).text
    assert f"published equation: {record}" in client.get(admin_url(Finding, "changelist")).text


@pytest.mark.parametrize(("fields", "state"), [({"c": -0.2}, "lapsed"), ({"name": "Oil"}, "open")])
def test_a_departure_lapses_when_the_published_equation_is_corrected(fields, state):
    record = publish(c=1.3)
    update_queue(departures())
    update_records(SystemParameters.objects.filter(pk=record.pk), user=None, reason="Typo", **fields)
    assert record.findings.get().state == state


def test_a_departure_lapses_with_a_value_that_pulls_it_and_goes_with_its_equation():
    record, candidates = publish(c=1.3), departures()
    update_queue(candidates)
    finding = record.findings.get()
    update_records(finding.measurements.all(), user=None, reason="Wrong unit", outlier=True)
    assert stored(finding).state == "lapsed"
    delete_records(SystemParameters.objects.filter(pk=record.pk), user=None, reason="Withdrawn")
    update_queue(candidates)
    assert not Finding.objects.exists()
