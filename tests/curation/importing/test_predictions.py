"""A prediction is never stored as a measurement, wherever the table says that it is one."""

import openpyxl
import pytest

from curation.importing.files import refused_rows
from curation.importing.loading import load_file
from curation.importing.options import Options
from curation.models import DescriptorSet, Measurement, SystemParameters
from curation.tables import ReadError
from curation.tables.writing import write_table
from tests.curation.importing.workbooks import SUFFIXES, save

pytestmark = pytest.mark.any_database

THREE = "smiles,log Kow,log Koa,mp\nCCCO,0.3,3.7,-126\n"


@pytest.fixture
def load_as(site, tmp_path):
    def run(text, suffix=".csv", **options):
        return load_file(save(text, tmp_path / f"table{suffix}"), Options(**options), approve=True)

    return run


def stored():
    ratios = {"water": "log_kow", "air": "log_koa"}
    rows = Measurement.objects.values_list("property__key", "against__name", "value")
    return {key or ratios[against]: value for key, against, value in rows}


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    "text",
    [
        ",Predicted,Calc.,Measured\n" + THREE,
        ",Estimated,<,Experimental\n" + THREE,
        "Measured and predicted values,<,<,<\n\n,EPI Suite,<,Literature\n,v4.11,v4.11,\n" + THREE,
        ",Observed,QSAR,<\nsmiles,mp,log Kow,log Koa\nCCCO,-126,0.3,3.7\n",
        "smiles,log Kow,log Koa,mp\n,(calculated),est.,\nCCCO,0.3,3.7,-126\n",
        "smiles,log Kow,solubility,mp\n,KOWWIN,mg/L (calc),°C\nCCCO,0.3,3.7,-126\n",
        "smiles,log Kow,mp\n,-,K\n,pred,exp\nCCCO,0.3,147.15\n",
        "smiles,log Kow (XLogP3),mp\nCCCO,0.3,-126\n",
        "smiles,mp,<\n,calc,exp\nCCCO,-100,-126\n",
        "smiles,Predicted,Experimental\n,log Kow,mp\nCCCO,0.3,-126\n",
        "smiles,Experimental,Predicted\nsmiles,mp,mp\nCCCO,-126,-100\n",
        "smiles,log Kow,mp\nsmiles,(calculated),mp\nCCCO,0.3,-126\n",
    ],
)
def test_a_column_marked_as_predicted_is_left_out_and_its_neighbour_is_read(load_as, text, suffix):
    loaded = load_as(text, suffix)
    assert (stored(), loaded.report.counts) == ({"mp": -126}, {"new": 1})
    assert "marked as predicted" in " ".join(loaded.reading.notes)


@pytest.mark.parametrize("suffix", [".xlsx", ".ods"])
def test_a_merged_label_ends_where_its_cell_does(load_as, suffix):
    load_as(",Predicted,<,\n" + THREE, suffix)
    assert stored() == {"mp": -126}


def test_a_label_over_the_last_columns_leaves_the_conditions_alone(load_as):
    load_as(",Measured,Predicted,,,,\nsmiles,log Kow,log Kow,sd,method,T,ref\nCCCO,0.3,0.4,0.5,KOWWIN,37,Li 2001\n")
    found = Measurement.objects.get()
    assert (found.value, found.uncertainty, found.temperature, found.reference.year) == (0.3, None, 310.15, 2001)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    "title",
    [
        "Measured and predicted values",
        "Data for a QSAR study,<,<,<",
        ",Data for a QSAR study",
        ",Measured and predicted values,<,<",
        '"From Li, Prediction of partition ratios, 2001"',
        "Estimated uncertainty: 0.1",
    ],
)
def test_a_title_costs_no_measured_column(load_as, title, suffix):
    load_as(f"{title}\n{THREE}", suffix)
    assert stored() == {"log_kow": 0.3, "log_koa": 3.7, "mp": -126}


@pytest.mark.parametrize("above", ["Table 2. Predicted values", "Method:,,,\nKOWWIN", ",,Predicted,"])
def test_a_mark_that_may_or_may_not_cover_a_column_is_for_the_user_to_settle(load_as, above):
    with pytest.raises(ReadError, match=r"Row \d says “.*(Predicted|KOWWIN).*--column"):
        load_as(f"{above}\n{THREE}")
    load_as(f"{above}\n{THREE}", columns={"log Kow": "", "log Koa": "", "mp": "mp"})
    assert stored() == {"mp": -126}


@pytest.mark.parametrize(
    ("text", "header"),
    [
        (",Predicted\nsmiles,Kow\nCCCO,100\n", "Kow"),
        ("smiles,log Kow\n,(calculated)\nCCCO,2\n", "log Kow"),
        ("smiles,log Kow (predicted)\nCCCO,2\n", "log Kow (predicted)"),
        ("smiles,Kow (calc.)\nCCCO,100\n", "Kow (calc.)"),
    ],
)
def test_a_predicted_column_can_be_read_on_purpose(load_as, text, header):
    assert "marked as predicted" not in " ".join(load_as(text, columns={header: "log_kow"}).reading.notes)
    assert stored() == {"log_kow": 2}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("smiles,log_bcf (predicted)\nCCCO,2\n", {"property": "log_bcf"}),
        (",Predicted\nsmiles,log_bcf\nCCCO,2\n", {"property": "log_bcf"}),
        (",,COSMOtherm\nsmiles,solvent,log K\nCCCO,water,2\n", {}),
        (",Calculated,,,,,\nsolvent,s,a,b,v,l,c\nCCCCCC,1,2,3,4,5,6\n", {}),
    ],
)
def test_a_table_with_nothing_but_predictions_says_so(load_as, text, options):
    with pytest.raises(ReadError, match="predicted"):
        load_as(text, **options)


def test_the_file_of_refused_rows_keeps_the_mark(load_as, tmp_path):
    loaded = load_as(",Predicted,Measured\nsmiles,log Kow,mp\nC(CCO,0.3,-126\n")
    write_table(refused_rows(loaded.report, loaded.table).replace("C(CCO", "CCCO"), tmp_path / "mended.csv")
    load_file(tmp_path / "mended.csv", Options())
    assert stored() == {"mp": -126}


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("method", "predicted (KOWWIN)"),
        ("Method", "XLogP3"),
        ("method", "group contribution"),
        ("estimation method", "ALOGPS 2.1"),
        ("origin", "Calculated"),
        ("Data type", "QSAR"),
        ("value_type", "est."),
        ("basis", "COSMOtherm"),
        ("exp/calc", "calc"),
        ("Exp./Pred.", "P"),
        ("is_predicted", "TRUE"),
        ("is measured", "no"),
        ("remark", "value was estimated from a homologue"),
        ("notes", "not measured; KOWWIN"),
        ("source", "EPI Suite v4.11"),
        ("qualifier", "est"),
        ("", "(calc.)"),
    ],
)
def test_a_row_that_says_it_is_predicted_is_skipped(load, header, cell):
    report = load(f"smiles,log Kow,{header}\nCCCO,0.3,{cell}\nCCCCO,0.9,\n")
    assert [verdict.outcome for verdict in report.verdicts] == ["skipped", "new"]
    assert cell in report.verdicts[0].reason
    assert stored() == {"log_kow": 0.9}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("smiles,solvent,log_k,method\nCCCO,water,3,COSMO-RS\n", {}),
        ("smiles,value,type\nCCCO,3,predicted\n", {"property": "log_bcf"}),
        ("smiles,value\nCCCO,3 est\n", {"property": "log_bcf"}),
        ("smiles,log Kow\nCCCO,0.3 (calc.)\n", {}),
        ("solvent,s,a,b,v,l,c,method\nCCCCCC,1,2,3,4,5,6,QSPR\n", {}),
    ],
)
def test_every_kind_of_value_is_skipped_alike(load, text, options):
    assert load(text, **options).counts == {"skipped": 1}
    assert not Measurement.objects.exists()
    assert not SystemParameters.objects.filter(batch__file_name="table.csv").exists()


@pytest.mark.parametrize(
    ("headers", "cells"),
    [
        ("method", "shake flask"),
        ("method", "calculated from measured solubilities"),
        ("derivation", "calculated from measured solubilities"),
        ("derivation", "calculated"),
        ("reference", "Prediction of log Kow with KOWWIN. J. Chem. 2001"),
        ("reference", "Calculated and observed partition ratios"),
        ("source", "opera"),
        ("type", "ester"),
        ("type", "prediction set"),
        ("exp/calc", "E"),
        ("predicted", "no"),
        ("remark", "measured; KOWWIN gives 0.35"),
        ("remark", "estimated uncertainty 0.1"),
        ("remark", "used to train a QSAR model"),
        ("remark", "bp estimated"),
        ("uncertainty type", "estimated"),
        ("pKa,pKa method", "16,calculated"),
        ("predicted log Kow,prediction method", "0.35,KOWWIN"),
    ],
)
def test_a_measurement_is_not_mistaken_for_a_prediction(load, headers, cells):
    assert load(f"smiles,log Kow,{headers}\nCCCO,0.3,{cells}\n").counts == {"new": 1}


@pytest.mark.parametrize(
    "text",
    [
        "smiles,log Kow,mp,log Kow method,mp method\nCCCO,0.3,-126,KOWWIN,DSC\n",
        "smiles,log Kow,type,mp,type\nCCCO,0.3,est,-126,exp\n",
        "smiles,log Kow,mp,remark\nCCCO,0.3,-126,log Kow estimated\n",
    ],
)
def test_a_mark_on_one_value_spares_the_others(load, text):
    assert (load(text).counts, stored()) == ({"new": 1, "skipped": 1}, {"mp": -126})


@pytest.mark.parametrize(
    "text",
    [
        "smiles,log Kow,method\nCCCO,0.3,mean of measured and calculated\n",
        "smiles,log Kow,comment\nCCCO,0.3,close to the KOWWIN value\n",
        "smiles,log Kow,log Kow (calc),method\nCCCO,0.3,0.35,KOWWIN\n",
    ],
)
def test_a_row_that_may_be_either_is_refused_until_the_user_says(load, text):
    (verdict,) = load(text).verdicts
    assert (verdict.outcome, "--column" in verdict.reason) == ("refused", True)
    assert load(text, columns={text.split("\n")[0].split(",")[-1]: ""}).counts == {"new": 1}


@pytest.mark.parametrize(
    ("header", "cell", "method"),
    [
        ("method", "ABSOLV", "predicted"),
        ("method", "experimental and calculated", "predicted"),
        ("data type", "estimated", "predicted"),
        ("method", "fitted", "fitted"),
        ("remark", "V calculated", "experimental"),
    ],
)
def test_a_descriptor_set_is_stored_with_its_method(load, header, cell, method):
    load(f"smiles,E,V,{header}\nCCCO,0.24,0.59,{cell}\n")
    assert DescriptorSet.objects.get().method == method


def test_a_sheet_named_as_predicted_is_passed_over_or_else_refused(site, tmp_path):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in {"Predicted (KOWWIN)": [["CCCO", 0.35], ["CCO", -0.14]], "Lab": [["CCCO", 0.25]]}.items():
        sheet = book.create_sheet(name)
        for row in [["smiles", "log Kow"], *rows]:
            sheet.append(row)
    book.save(path := tmp_path / "book.xlsx")
    with pytest.raises(ReadError, match="The sheet's name says"):
        load_file(path, Options(sheet="Predicted (KOWWIN)"), approve=True)
    load_file(path, Options(), approve=True)
    assert stored() == {"log_kow": 0.25}


@pytest.mark.parametrize("footnote", ["All values were estimated with KOWWIN", "Note: values calculated by EPI Suite"])
def test_a_footnote_about_all_the_values_holds_unless_the_header_says_otherwise(load_as, footnote):
    with pytest.raises(ReadError, match="the values above it may be predicted"):
        load_as(f"smiles,log Kow\nCCCO,0.3\n{footnote}\n")
    load_as(f"smiles,log Kow (measured)\nCCCO,0.3\n{footnote}\n")
    assert stored() == {"log_kow": 0.3}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("smiles,log Kow\nCCCO,0.3\n", {"reference": "KOWWIN v1.68"}),
        ('smiles,log Kow,reference\nCCCO,0.3,"Estimated, this work"\n', {}),
        ("smiles,log Kow,method\nCCCO,0.3,ppLFER\n", {}),
    ],
)
def test_a_source_or_method_that_is_an_estimate_stores_nothing(load_as, text, options):
    assert (load_as(text, **options).report.counts, stored()) == ({"skipped": 1}, {})
