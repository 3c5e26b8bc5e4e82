"""Models that fail their self-check or are absent, as a curator and a user meet them."""

from dataclasses import replace

import numpy as np
import pytest
from django.urls import reverse
from django.utils import timezone

from curation.models import Measurement, Solvent
from predictions.methods.best import solvents
from predictions.methods.best.solvents import SOLVENTS, FittedSolvents
from predictions.models import Fit, Run, SnapshotEntry
from predictions.predictor.predictor import Predictor
from predictions.science.gp import solvents as solvent_process
from predictions.serving.live import open_predictor, open_snapshot
from predictions.snapshots import artefacts
from predictions.snapshots.parts import SnapshotError
from predictions.snapshots.recipes import Stage
from predictions.snapshots.snapshot import Snapshot, load_checked
from predictions.training.runs import train_now
from tests.partdb.web.reading import text_of

pytestmark = pytest.mark.usefixtures("sample_site")

NEW_SOLUTE = {"smiles": "ClCCCCCCOCC"}


def spoil(name):
    """Make the live model's stored predictions differ from those it gives now, as a change of a library would."""
    entry = SnapshotEntry.objects.get()
    model = entry.manifest.models[name]
    probe = tuple(value + 1 for value in model.probe)
    manifest = replace(entry.manifest, models=entry.manifest.models | {name: replace(model, probe=probe)})
    SnapshotEntry.objects.update(manifest_json=manifest.as_json(), created_at=timezone.now())
    fit = Fit.objects.get(key=model.key)
    fit.entry["probe"] = probe
    fit.save()


def test_a_model_that_fails_its_self_check_is_refitted_once_with_those_that_rest_on_it(client):
    spoil("best/descriptors")
    assert "no new estimates" in client.get(reverse("api-predict"), NEW_SOLUTE).text
    assert train_now(Stage.CORE) == []
    assert {"best/descriptors", "best/estimates"} <= set(Run.objects.latest("pk").fitted.split(", "))
    assert client.get(reverse("api-predict"), NEW_SOLUTE).json()["snapshot"] == 2
    train_now(Stage.CORE)
    assert SnapshotEntry.objects.count() == 2


def test_a_solvent_model_that_fails_its_self_check_serves_only_its_stored_equations(client):
    def ask(solvent):
        return client.get(reverse("api-predict"), {"smiles": "CCCCCCBr", "solvent": solvent})

    before = ask("toluene").json()
    spoil(SOLVENTS.name)
    assert ask("toluene").json() == before
    assert "no new estimates" in ask("CCOCCOCC").text


def test_a_stored_solvent_model_keeps_its_answers_when_the_constants_for_new_fits_change(monkeypatch):
    snapshot = open_snapshot()
    monkeypatch.setattr(solvent_process, "_CENTRES", solvent_process._CENTRES + 1)
    monkeypatch.setattr(solvent_process, "PUBLISHED", replace(solvent_process.PUBLISHED, scatter=np.eye(6)))
    monkeypatch.setattr(solvents, "GROUP_WEIGHTS", {"rings": 1})
    monkeypatch.setattr(solvents, "SCATTER", 0.5)
    entry = snapshot.manifest.models[SOLVENTS.name]
    assert entry.probe
    assert load_checked(SOLVENTS.name, entry, FittedSolvents, snapshot.store).probe().ravel() == pytest.approx(
        entry.probe
    )


def test_a_model_of_another_shape_is_not_blamed_on_a_library():
    live = open_snapshot()
    entry = replace(live.manifest.models[SOLVENTS.name], parts=artefacts.save({"model": 1}, live.store))
    predictor = Predictor(
        Snapshot(1, replace(live.manifest, models=live.manifest.models | {SOLVENTS.name: entry}), live.store)
    )
    with pytest.raises(SnapshotError, match=r"cannot read.*\$\.model") as refusal:
        predictor.routes([predictor.phase("toluene")], predictor.phases.air)
    assert "numpy" not in str(refusal.value)


def test_curators_and_users_read_why_a_model_is_absent(client, curator):
    reason = "The model needs 200 solutes with a log Kow."
    assert reason in text_of(client.get(reverse("snapshot", args=[1])))
    assert client.get("/api/v1/snapshots/1/").json()["absences"]["best/hydrophobicity"] == reason
    client.force_login(curator)
    assert reason in text_of(client.get(reverse("admin:predictions_snapshotentry_change", args=[1])))


def test_the_reason_outlives_the_run_that_found_it_and_is_found_again_if_it_was_never_kept():
    reasons = open_snapshot().manifest.absences
    train_now(Stage.CORE)
    Fit.objects.exclude(entry__has_key="parts").update(entry=None)
    train_now(Stage.CORE)
    assert reasons
    assert (SnapshotEntry.objects.count(), open_snapshot().manifest.absences) == (1, reasons)


def test_curators_and_users_read_why_an_equation_is_absent(client, curator):
    gelatine = Solvent.objects.create(name="gelatine", kind="tissue", status="approved")
    rows = Measurement.objects.filter(solvent__name="toluene")
    rows.filter(pk__in=list(rows.values_list("pk", flat=True)[:4])).update(solvent=gelatine)
    rows.filter(pk__in=list(rows.values_list("pk", flat=True)[:3])).update(temperature=310.15)
    assert train_now(Stage.CORE) == []
    assert open_predictor().snapshot.number == 2

    reason = "An equation needs at least 15 solutes with descriptors; there are {}."
    assert reason.format(4) in client.get(reverse("api-equation"), {"solvent": "gelatine"}).text
    warm = {"smiles": "CCCCCCBr", "solvent": "toluene", "temperature": "310.15 K"}
    assert client.get(reverse("api-predict"), warm).json()["log_k_basis"] == "calculated"  # Carried from 25 °C.
    assert reason.format(4) in text_of(client.get(reverse("solvent", args=[gelatine.pk])))
    client.force_login(curator)
    page = text_of(client.get(reverse("admin:predictions_snapshotentry_change", args=[2])))
    assert "gelatine against air" in page
    assert reason.format(4) in page
