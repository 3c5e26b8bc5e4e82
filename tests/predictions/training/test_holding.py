"""Which snapshots are held back from going live, through real training runs."""

import re
from pathlib import Path

import numpy as np
import pytest
from django.db.models import F

from curation.editing import bulk
from curation.models import DescriptorSet, Measurement, Reference, Solute, Solvent, Status, SystemParameters
from predictions.models import SnapshotEntry
from predictions.serving.live import live_number
from predictions.snapshots.recipes import Stage
from predictions.training.publishing import make_live
from predictions.training.runs import train_now
from tests import sample

pytestmark = pytest.mark.any_database

RELEASED = Path(__file__).parents[2] / "stored" / "format-1" / "backup.zip"


def held():
    """Train, and say why the newest snapshot is held. Nothing, if it is live."""
    assert train_now(Stage.CORE) == []
    newest = SnapshotEntry.objects.first()
    assert (live_number() == newest.number) == (not newest.held)
    return newest.held


def in_toluene():
    return Measurement.objects.filter(solvent__name="toluene")


def test_one_solvents_scattered_equation_is_held_and_named(sample_site):
    for row, noise in zip(in_toluene(), np.random.default_rng(0).normal(0, 0.6, 1000), strict=False):
        in_toluene().filter(pk=row.pk).update(value=row.value + noise)
    assert "The RMSE of the equation for toluene against air rose" in held()


@pytest.mark.parametrize("wrong", [-F("value"), F("value") + 1.39], ids=["sign", "unit"])
def test_an_equation_that_fits_wrong_values_closely_is_held_until_they_are_mended(sample_site, wrong):
    good = list(in_toluene())
    in_toluene().update(value=wrong)
    assert "The equation for toluene against air moved" in held()
    Measurement.objects.bulk_update(good, ["value"])
    assert held() == ""


def test_a_slip_in_a_published_equation_is_held(sample_site):
    SystemParameters.objects.filter(solvent__name="storage lipid").update(v=19.9)
    assert "The equation for storage lipid against water moved" in held()


def test_a_confirmed_wild_value_that_the_equations_leave_out_but_the_solvent_model_reads_is_held(sample_site):
    in_toluene().filter(pk=in_toluene().first().pk).update(value=65, confirmed=True)
    DescriptorSet.objects.filter(solute=in_toluene().first().solute).update(pinned=True)
    assert "best/solvents: left_out_rmse rose" in held()


def test_a_core_model_that_vanishes_is_held_with_the_reason(sample_site):
    DescriptorSet.objects.update(A=None)
    assert "best/descriptors: The model is gone. The model needs" in held()


def test_the_live_snapshot_may_be_one_that_the_first_release_stored(empty_site):
    empty_site.run("restore", RELEASED)
    empty_site.python(
        "from django.db.models import F\n"
        "Measurement.objects.filter(solvent__name='Toluene').update(value=F('value') + 1)"
    )
    assert "The equation for Toluene against air moved" in empty_site.run("train", "--up-to", "core").stderr
    empty_site.python(
        "from django.db.models import F\n"
        "Measurement.objects.filter(solvent__name='Toluene').update(value=F('value') - 1)"
    )
    assert "stays live" not in empty_site.run("train", "--up-to", "core").stderr


def test_a_new_solvent_unlike_the_others_goes_live(sample_site):
    cited = {"status": Status.APPROVED, "reference": Reference.objects.get(citation=sample.CITATION)}
    compound, air = Solute.objects.get(smiles="CCC(N)=O"), Solvent.objects.get(name="air")
    amide = Solvent.objects.create(name="propanamide", compound=compound, status=Status.APPROVED)
    solutes = sample.descriptors()[::6]
    values = solutes[list("SABVL")] @ (2.4, 5.5, 1.9, -0.8, 0.6) + np.random.default_rng(0).normal(0, 0.3, len(solutes))
    rows = [
        Measurement(solute=Solute.objects.get(smiles=smiles), solvent=amide, against=air, value=value, **cited)
        for smiles, value in zip(solutes.smiles, values, strict=True)
    ]
    bulk.create_records(rows, user=None, reason="")
    assert held() == ""


def test_a_small_sites_first_rows_are_not_held_for_its_equations(db):
    """The sample's rows stand by skeleton, so each lot brings solutes unlike those before it."""
    sample.create_records()
    made_up = {"reference__citation": sample.CITATION}
    for model in (DescriptorSet, Measurement):
        model.objects.filter(**made_up).update(status=Status.DRAFT)
    solutes = list(DescriptorSet.objects.filter(**made_up).order_by("pk").values_list("solute", flat=True))
    for count in (0, 10, 35, 45, 60, 100, 160, 215, len(solutes)):
        for model in (DescriptorSet, Measurement):
            model.objects.filter(solute__in=solutes[:count], **made_up).update(status=Status.APPROVED)
        assert re.sub(r"best/descriptors: rmse_\w rose from [\d.]+ to [\d.]+ ?", "", held()) == "", count
        make_live(SnapshotEntry.objects.first(), None)
