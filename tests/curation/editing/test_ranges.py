"""Every door refuses the same impossible values, and asks about the same unlikely ones."""

import pytest
from django.core.exceptions import ValidationError

from curation.checks.queue import update_queue
from curation.checks.ranges import impossible_values
from curation.editing.bulk import update_records
from curation.models import DescriptorSet, Measurement, Proposal, SystemParameters
from tests.curation.records import open_findings, stored

pytestmark = pytest.mark.any_database

KOW = "smiles,log Kow,temperature (K),reference\nCCO,{value},{temperature},A\n", {"value": 1, "temperature": 298.15}
MELTING = "smiles,mp,reference\nCCO,{value},A\n", {"value": 1}
SET = "smiles,A,V,reference\nCCO,{A},{V},A\n", {"A": 0.37, "V": 0.449}
EQUATION = "solvent,s,a,b,v,l,c,reference\nCCCCCC,{s},0,0,0,1,0,A\n", {"s": 0}
PATHS = {Measurement: "measurements", DescriptorSet: "descriptor-sets", SystemParameters: "systems"}

IMPOSSIBLE = [
    (Measurement, KOW, {"value": 650}),
    (Measurement, KOW, {"temperature": 25}),
    (Measurement, MELTING, {"value": -500}),
    (DescriptorSet, SET, {"A": -5}),
    (DescriptorSet, SET, {"V": 124.78}),
    (SystemParameters, EQUATION, {"s": 650}),
]
UNLIKELY = [
    (Measurement, KOW, {"value": 21.3}),
    (Measurement, KOW, {"temperature": 77}),
    (Measurement, MELTING, {"value": 1141}),
    (DescriptorSet, SET, {"V": 12.478}),
    (SystemParameters, EQUATION, {"s": 22.6}),
]


def on_record(person, model, table):
    text, usual = table
    return model.objects.get(batch=person.upload(text.format(**usual), approve=True))


def holds(record, values):
    return {name: getattr(stored(record), name) for name in values} == values


@pytest.mark.parametrize(("model", "table", "values"), IMPOSSIBLE)
def test_no_door_stores_an_impossible_value(site, curating, contributing, model, table, values):
    record = on_record(curating, model, table)
    for person in (curating, contributing):
        assert "cannot be" in person.save(record, **values, confirm_unlikely="on")
        answer = person.api("patch", f"{PATHS[model]}/{record.pk}/", version=1, confirm_unlikely=True, **values)
        assert (answer.status_code, set(answer.json()["fields"])) == (400, set(values))
        for replace in (False, True):
            text = table[0].format(**table[1] | values)
            assert person.upload(text, replace=replace, confirm_unlikely=True).counts == {"refused": 1}
    assert (stored(record).version, Proposal.objects.count()) == (1, 0)


@pytest.mark.parametrize(("model", "table", "values"), UNLIKELY)
@pytest.mark.parametrize("door", ["admin", "api", "import"])
def test_an_unlikely_value_is_stored_once_it_is_confirmed(site, curating, model, table, values, door):
    record = on_record(curating, model, table)

    def write(**confirmation):
        if door == "admin":
            return curating.save(record, **values, **confirmation)
        if door == "api":
            return curating.api("patch", f"{PATHS[model]}/{record.pk}/", version=1, **values, **confirmation).text
        return str(
            curating.upload(table[0].format(**table[1] | values), approve=True, replace=True, **confirmation).summary
        )

    assert "seldom" in write()
    assert not model.objects.filter(**values).exists()
    write(confirm_unlikely=True)
    confirmed = model.objects.get(**values)
    assert "seldom" not in curating.save(confirmed, split="train"), "a confirmed value is not asked about again"
    assert stored(confirmed).split == "train"


def test_the_form_shows_the_box_only_when_there_is_something_to_confirm(site, curating):
    record, box = on_record(curating, Measurement, KOW), 'type="checkbox" name="confirm_unlikely"'
    assert box not in curating.get(record)
    assert box in curating.save(record, value=21.3)


def test_a_curator_is_told_that_a_proposed_value_is_unlikely(site, curating, contributing):
    contributing.save(on_record(curating, Measurement, KOW), value=21.3, confirm_unlikely="on")
    assert "seldom 21.3" in curating.get(Proposal.objects.get())


def test_an_impossible_value_on_record_is_found_and_can_be_set_aside_but_never_comes_back(site, curating):
    record = on_record(curating, Measurement, KOW)
    record.value, record.status = 650, "draft"
    record.save()
    update_queue(impossible_values())
    assert [list(finding.measurements.all()) for finding in open_findings()] == [[record]]
    assert "cannot be 650" in curating.act("approve", record)
    assert "cannot be 650" in curating.save(record, status="approved")
    assert "Flagged 1" in curating.act("flag", record)

    curating.save(record, value=6.5)
    assert "cannot be 650" in curating.undo()
    wrong = record.history.filter(value=650).first()
    restore = f"/admin/curation/measurement/restore/{wrong.history_id}/"
    assert "cannot be 650" in curating.client.post(restore, {"seen": stored(record).version}, follow=True).text
    assert holds(record, {"value": 6.5, "status": "draft"})


def test_a_bulk_change_is_checked_too(site, curating):
    record = on_record(curating, DescriptorSet, SET)
    with pytest.raises(ValidationError, match="A cannot be -5"):
        update_records(DescriptorSet.objects.all(), user=None, reason="", A=-5.0)
    assert holds(record, {"A": 0.37, "version": 1})
