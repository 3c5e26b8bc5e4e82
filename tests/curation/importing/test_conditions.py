"""pKa, log D, enthalpies and enthalpy equations, from files as people head them."""

import pytest
from django.core.exceptions import ValidationError

from curation.importing import builtin
from curation.models import Measurement, Property, Solvent, SystemParameters
from curation.models.freezing import freeze_records

pytestmark = pytest.mark.any_database

EQUATION = "solvent,e,s,a,b,l,c\nCCO,-1.2,0.3,-50.2,-11.6,-7.9,-7.4\n"


@pytest.mark.parametrize(
    ("header", "cells", "ph"),
    [
        ("logD7.4", "1.1", 7.4),
        ("log D (pH 5.5)", "1.1", 5.5),
        ("LogD_74", "1.1", 7.4),
        ("logD at pH 2", "1.1", 2),
        ("log_d,pH", "1.1,9", 9),
    ],
)
def test_a_log_d_is_log_kow_at_its_ph(load, header, cells, ph):
    load(f"smiles,{header}\nCCCCN,{cells}\n")
    found = Measurement.objects.get()
    assert (found.value, found.ph, found.solvent.wet, found.against.name) == (1.1, ph, True, "water")


def test_a_log_d_without_its_ph_is_refused(load):
    assert "needs its pH" in load("smiles,logD\nCCCCN,1.1\n").verdicts[0].reason


def test_a_value_at_a_ph_where_the_solute_is_neutral_is_a_plain_one(load):
    load("smiles,logD,pH\nCCCCN,-2,7\nCCCCN,0.9,13\nCCCCO,0.8,7\n")
    records = freeze_records()
    assert (records.ionised_measurements.value.tolist(), records.plain_measurements.value.tolist()) == (
        [-2],
        [0.9, 0.8],
    )


def test_pka_columns_are_read_with_their_steps(load):
    load("smiles,pKa acid,Basic pKa,site\nNCC(=O)O,2.3,9.6,\nOC(=O)CC(=O)O,5.7,,-1/-2\n")
    found = Measurement.objects.order_by("pk").values_list("property__key", "value", "site")
    assert list(found) == [("pka_acid", 2.3, ""), ("pka_base", 9.6, ""), ("pka_acid", 5.7, "-1/-2")]


def test_an_enthalpy_is_converted_and_never_taken_for_a_free_energy(load):
    load("smiles,ΔHvap (kcal/mol),enthalpy of fusion (J/mol)\nc1ccccc1,8.09,9870\n")
    load("smiles,solvent,value,unit\nc1ccccc1,water,-7.5,kcal/mol\n", property="h_solvation")
    found = dict(Measurement.objects.values_list("property__key", "value"))
    assert found == pytest.approx({"h_vaporisation": 33.85, "h_fusion": 9.87, "h_solvation": -31.38}, abs=0.005)


def test_an_enthalpy_equation_is_never_taken_for_one_of_log_k(load, client):
    before = len(freeze_records()["systems"])
    load(EQUATION, property="h_solvation")
    records = freeze_records()
    assert (len(records["systems"]), records["enthalpy_equations"].a.tolist()) == (before, [-50.2])
    listed = [client.get("/api/v1/systems/", query).json()["results"] for query in ({}, {"is_enthalpy": "true"})]
    assert list(map(len, listed)) == [before, 1]


def test_an_enthalpy_equation_is_against_air(load):
    report = load(
        EQUATION.replace("solvent,", "solvent,against,").replace("CCO,", "CCO,water,"), property="h_solvation"
    )
    assert "from air" in report.verdicts[0].reason
    with pytest.raises(ValidationError, match="from air"):
        SystemParameters(is_enthalpy=True, against=Solvent.objects.get(name="water")).clean()


def test_an_older_site_gains_the_newer_built_in_properties(site):
    Property.objects.filter(key="pka_acid").delete()
    builtin.install()
    assert Property.objects.get(key="pka_acid").built_in
