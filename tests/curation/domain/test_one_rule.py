"""Importer, checks and predictor read one rule for wetness, for temperature and for what a quantity means."""

import pandas as pd
import pytest
from django.core.exceptions import ValidationError

from curation.domain.quantities import BUILT_IN_QUANTITIES
from curation.domain.records import TABLES, completed
from curation.editing.submitting import UnlikelyValues, edit, submit
from curation.importing.loading import load_file
from curation.importing.options import Options
from curation.models import Measurement, Property
from predictions.exports.catalogue import dataset
from predictions.predictor.answering import answer_one
from predictions.predictor.question import Question
from predictions.serving.live import open_predictor, open_snapshot
from predictions.snapshots.recipes import Stage
from predictions.training.freezing import freeze
from predictions.training.runs import train_now
from tests import sample
from tests.curation.records import phase, reference, solute


@pytest.fixture
def load_text(tmp_path):
    def run(text, **options):
        (tmp_path / "table.csv").write_text(text)
        return load_file(tmp_path / "table.csv", Options(**options), approve=True).report

    return run


@pytest.mark.any_database
def test_a_row_is_stored_as_wet_exactly_where_a_question_is_answered_as_wet(sample_site, load_text):
    ratios = sample.ratios()
    many = ratios[ratios.solvent == ratios.solvent.mode()[0]].assign(solvent="CCCCOC(C)=O", against="water", wet="yes")
    load_text(many.to_csv(index=False))
    train_now(Stage.CORE)
    load_text("smiles,solvent,against,log_k\nCCCCOCCC#N,butyl acetate,water,5.23\n")
    train_now(Stage.CORE)
    question = Question(solvents=("butyl acetate",), against="water")
    (row,) = answer_one(open_predictor(), "CCCCOCCC#N", question).table().itertuples()
    assert (row.log_k_measured, row.log_k_basis, row.wet_used) == (5.23, "measured", "yes")


def test_an_acids_value_at_a_ph_is_kept_and_exported_but_is_not_the_neutral_forms(sample_site, load_text):
    load_text("smiles,log Kow,pH\nCCCCCCC(C)C(=O)O,0.41,7.4\nCCCCCCC(C)C(=O)OC,3.87,7.4\n")
    assert {0.41, 3.87} & set(freeze().property_values("log_kow").value) == {3.87}
    train_now(Stage.CORE)
    assert dataset(open_snapshot(), "measurements").query("ph == 7.4").log_k.tolist() == [0.41, 3.87]


def test_a_property_of_ones_own_gets_its_range_from_its_record(site, curator, load_text):
    odour = Property.objects.create(key="odour", name="odour", lowest=0, highest=10, likely_highest=5)
    value = {"solute": solute(), "property": odour, "reference": reference()}
    with pytest.raises(UnlikelyValues):
        submit(Measurement(value=7, **value), user=curator)
    assert load_text("smiles,value\nCCO,-1\nCCN,7\nCCC,3\n", property="odour").counts == {"new": 1, "refused": 2}


def test_a_quantity_in_one_solvent_is_stored_with_that_solvent_and_only_so(site, curator):
    enthalpy = Property.objects.create(key="dh", name="enthalpy of solvation", unit="kJ/mol", phase_count=1)
    value = {"solute": solute(), "property": enthalpy, "reference": reference(), "value": -52, "status": "approved"}
    with pytest.raises(ValidationError, match="one phase"):
        submit(Measurement(**value), user=curator)
    submit(Measurement(solvent=phase("oil"), **value), user=curator)
    records = freeze()
    assert records["measurements"].query("property == 'dh'").value.tolist() == [-52]
    assert -52 not in set(records.partition_ratios.value)


def test_the_built_in_properties_are_on_record_as_they_are_defined(site):
    assert {each.key: each.spec for each in Property.objects.filter(built_in=True)} == BUILT_IN_QUANTITIES


@pytest.mark.parametrize("name", TABLES)
def test_a_table_or_a_column_that_an_old_snapshot_lacks_is_filled_in(name):
    assert list(completed(name, None)) == list(TABLES[name])
    if name == "measurements":
        (row,) = completed(name, pd.DataFrame({"id": [1], "value": [2.5]})).itertuples()
        assert (row.value, pd.isna(row.ph), row.site) == (2.5, True, "")


def test_a_range_cannot_shut_out_approved_values(site, curator, load_text):
    odour = Property.objects.create(key="odour", name="odour")
    load_text("smiles,value\nCCO,7\n", property="odour")
    with pytest.raises(ValidationError, match="1 measurement impossible"):
        edit(odour, {"highest": 5}, user=curator, reason="")
