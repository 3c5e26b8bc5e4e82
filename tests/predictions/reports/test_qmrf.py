from datetime import date

import pytest
from lxml import etree

from predictions.reports.catalogue import reported_models
from predictions.reports.figures import number
from predictions.reports.qmrf import ReportOrigin, as_xml, chapters
from predictions.snapshots.snapshot import starter


def xml_of(model):
    origin = ReportOrigin("http://localhost/", date(2026, 1, 2), "http://localhost/data.csv")
    return etree.fromstring(as_xml(chapters(model, model.card(), origin)))


def test_every_report_is_valid_against_the_dtd(studied, sources):
    dtd = etree.DTD(sources.parent / "formats" / "qmrf.dtd")
    models = [*reported_models(studied).values(), *reported_models(starter()).values()]
    assert {model.group for model in models} == {
        "Solute descriptors",
        "Solvents",
        "Properties",
        "Temperature and pH",
        "Studies",
    }
    for model in models:
        assert dtd.validate(xml_of(model)), (model.name, dtd.error_log)


def test_a_studys_report_holds_its_own_figures_and_equation(studied):
    model = reported_models(studied)["study/plain"]
    report, figures = xml_of(model), model.entry.figures
    for tag, figure in {
        "goodness_of_fit": "rmse_train",
        "lmo": "rmse_cv",
        "validation_predictivity": "rmse_test",
    }.items():
        assert f"RMSE = {number(figures[figure])};" in report.findtext(f".//{tag}")
    assert "·predicted:B" in report.findtext(".//equation")
    assert "Study <plain>" in report.findtext(".//QSAR_title")


def test_a_report_claims_nothing_that_was_not_done(studied):
    models = reported_models(studied)
    assert xml_of(models["property/mp"]).findtext(".//validation_predictivity") == "Not done."
    borrowed = xml_of(models["starter/brown2022.descriptor.E"])
    assert borrowed.find(".//training_set_availability").get("answer") == "No"
    assert borrowed.find(".//molecules") is None


@pytest.mark.parametrize(("value", "written"), [(0.12345, "0.123"), (-2.5e-8, "−2.5e-08"), (12525.0, "12525")])
def test_numbers_of_any_size_are_written(value, written):
    assert number(value) == written
