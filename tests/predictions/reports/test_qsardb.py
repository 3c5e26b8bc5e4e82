from io import BytesIO
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from curation.importing import builtin
from curation.importing.loading import load_file
from curation.importing.options import Options
from curation.models import Measurement
from predictions.reports.qsardb import write_archive
from predictions.studies.fitted.estimator import StudyModel
from tests import sample
from tests.predictions import made_up


def archive_of(snapshot, key):
    write_archive(file := BytesIO(), key, "A <title> \x0c", snapshot.model(f"study/{key}", StudyModel), snapshot)
    return file


def registry(archive, kind):
    entries = ElementTree.fromstring(archive.read(f"{kind}/{kind}.xml"))
    return [{part.tag.partition("}")[2]: part.text for part in entry} for entry in entries]


def column(archive, path):
    return pd.read_csv(archive.open(f"{path}/values"), sep="\t", index_col="Compound Id").iloc[:, 0]


def evaluate(model, row):
    """PMML, read as its specification says."""
    if (table := model.find("{*}RegressionTable")) is not None:
        return float(table.get("intercept")) + sum(float(x.get("coefficient")) * row[x.get("name")] for x in table)
    for segment in model.iterfind("{*}Segmentation/{*}Segment"):
        tests = segment.iterfind(".//{*}SimplePredicate")
        if all((row[x.get("field")] <= float(x.get("value"))) == (x.get("operator") == "lessOrEqual") for x in tests):
            return evaluate(segment.find("{*}RegressionModel"), row)
    signals = {x.get("id"): row[x.find(".//{*}FieldRef").get("field")] for x in model.find("{*}NeuralInputs")}
    for layer in model.iterfind("{*}NeuralLayer"):
        for unit in layer:
            total = float(unit.get("bias")) + sum(float(x.get("weight")) * signals[x.get("from")] for x in unit)
            is_identity = layer.get("activationFunction", model.get("activationFunction")) == "identity"
            signals[unit.get("id")] = total if is_identity else 1 / (1 + np.exp(-total))
    return signals[model.find(".//{*}NeuralOutput").get("outputNeuron")]


@pytest.mark.parametrize("key", ["plain", "tree", "nets"])
def test_the_archived_model_gives_the_archived_predictions(studied, key):
    archive = ZipFile(archive_of(studied, key))
    paths = [f"descriptors/{entry['Id']}" for entry in registry(archive, "descriptors")]
    descriptors = pd.DataFrame({path: column(archive, path) for path in paths})
    model = ElementTree.fromstring(archive.read(f"models/{key}/pmml"))[-1]
    expected = pd.concat(column(archive, f"predictions/{key}-{part}") for part in ("training", "test"))
    assert [evaluate(model, descriptors.loc[row]) for row in expected.index] == pytest.approx(expected.tolist())


@pytest.mark.parametrize("key", ["plain", "both", "in_liquids"])
def test_every_cargo_and_link_is_there(studied, key):
    archive, listed = ZipFile(archive_of(studied, key)), {"archive.xml"}
    for kind in ("compounds", "properties", "descriptors", "models", "predictions"):
        entries = registry(archive, kind)
        assert len({entry["Id"].casefold() for entry in entries}) == len(entries) > 0
        listed |= {f"{kind}/{kind}.xml"}
        listed |= {f"{kind}/{entry['Id']}/{cargo}" for entry in entries for cargo in (entry["Cargos"] or "").split()}
    assert listed == set(archive.namelist())
    models = {entry["Id"] for entry in registry(archive, "models")}
    assert {entry["ModelId"] for entry in registry(archive, "predictions")} == models


def test_an_archive_loads_again(studied, db, tmp_path):
    builtin.install()
    (path := tmp_path / "plain.qdb.zip").write_bytes(archive_of(studied, "plain").getvalue())
    load_file(path, Options(), approve=True)
    loaded = Measurement.objects.filter(property__key="log_s")
    assert dict(loaded.values_list("solute__smiles", "value")) == dict(made_up.values("log_s")[::2].to_numpy())
    assert sample.CITATION in loaded[0].reference.citation
