"""The marks, units and traps of the published files, read without storing them. Each value is cited from its source."""

from collections import Counter

import pytest

from curation.domain.activity import conversion_inputs
from curation.domain.entries import CompoundEntry, MeasurementEntry, Refused, Skipped
from curation.domain.units import PARTITIONING, parse_unit
from curation.sources import get_source, solvatum
from curation.sources.vapour_pressure import compound_of


def entries_of(key):
    return [row.entry for row in get_source(key).contents().rows]


def values_of(key):
    return [entry for entry in entries_of(key) if isinstance(entry, MeasurementEntry)]


def test_browns_restated_descriptors_are_marked(sources):
    marked = [entry for entry in values_of("brown2022") if entry.origin == "descriptor"]
    assert Counter(entry.solvent.name for entry in marked) == {"n-hexadecane": 388, "water": 441}


def test_values_from_compsol_alone_are_indirect(sources):
    marked = [entry for entry in values_of("dgsolvdb") if entry.origin == "indirect"]
    assert len(marked) == 1149
    assert all("CompSol" in entry.derivation and "Ref." not in entry.derivation for entry in marked)


def test_every_value_of_solvatum_has_a_paper_or_a_derivation(sources):
    values = values_of("solvatum")
    assert all(entry.derivation for entry in values if entry.reference == solvatum.COMPILATION)
    in_sulfolane = {entry.reference.doi for entry in values if entry.solvent.compound.name == "sulfolane"}
    assert in_sulfolane == {"10.1016/j.fluid.2011.06.037"}


def test_kow_holds_logarithms(sources):
    values = values_of("kow")
    assert len(values) == 14176
    assert [entry.value for entry in values if entry.solute.entered == "CCO"] == [-0.31]


def test_koadata_gives_its_measurements_with_their_conditions(sources):
    entries = entries_of("koadata")
    values = [entry for entry in entries if isinstance(entry, MeasurementEntry)]
    assert sum(not isinstance(entry, Skipped) for entry in entries) == 2517
    assert (sum(entry.solvent.wet for entry in values), sum(entry.outlier for entry in values)) == (43, 201)
    assert all((entry.origin == "indirect") == ("(indirect)" in entry.derivation) for entry in values)
    (cold,) = (entry for entry in values if entry.solute.cas == "50-29-3" and entry.temperature == 263.15)
    assert (round(cold.value, 2), cold.reference.doi) == (11.83, "10.1021/es00006a025")
    solutes = {entry.solute for entry in values}
    assert {solute.cas for solute in solutes if solute.name == "Acetonitrile"} == {"75-05-8"}
    synonyms = {name for solute in solutes for name in solute.synonyms.splitlines()}
    assert synonyms >= {"PCN 52", "PCB 153"}
    assert synonyms.isdisjoint({"TCP", "CB", "D4"})


def test_vapour_pressures_are_in_pascal_and_dates_are_numbers_again(db, sources):
    pressures = {entry.solute.cas: entry.value for entry in values_of("vapour_pressure")}
    assert 10 ** pressures["64-17-5"] == pytest.approx(7900, rel=0.01)
    assert "1918-02-1" in pressures


def test_a_date_means_only_the_number_whose_compound_has_the_rows_mass():
    """9/4/3180 could be either of two valid numbers. The compounds here are made up."""
    ethanol, ether, amine = CompoundEntry("CCO"), CompoundEntry("COC"), CompoundEntry("CCCN")
    assert compound_of("9/4/3180", 46.07, {"3180-09-4": amine, "3180-04-9": ethanol}) == ethanol
    for known in ({}, {"3180-09-4": amine}, {"3180-09-4": ether, "3180-04-9": ethanol}):
        assert isinstance(compound_of("9/4/3180", 46.07, known), Refused)


def test_several_numbers_pool_stereoisomers_and_nothing_else():
    cis, trans, other = CompoundEntry(r"Cl/C=C\Cl"), CompoundEntry("Cl/C=C/Cl"), CompoundEntry("C=C(Cl)Cl")
    known = {"156-59-2": cis, "156-60-5": trans, "75-35-4": other}
    assert compound_of("156-59-2, 156-60-5", 96.94, known) == CompoundEntry("ClC=CCl")
    assert isinstance(compound_of("156-59-2, 75-35-4", 96.94, known), Refused)


def test_antoine_sets_give_the_known_pressures_and_only_inside_their_ranges(db, monkeypatch):
    monkeypatch.setattr("curation.chemistry.opsin.has_java", lambda: False)
    values = values_of("antoine")
    assert {entry.origin for entry in values} == {"indirect"}
    known = {"7732-18-5": 3170, "64-17-5": 7900, "811-97-2": 665_000, "110-54-3": 20_200}
    for cas, pascal in known.items():
        found = [10**entry.value for entry in values if entry.solute.cas == cas and entry.state == "liquid"]
        assert found == pytest.approx([pascal] * max(len(found), 1), rel=0.01), cas
    (biphenyl,) = (entry for entry in values if entry.solute.cas == "92-52-4")
    assert (biphenyl.state, 10**biphenyl.value) == ("solid", pytest.approx(1.2, rel=0.1))
    assert not any(entry.solute.cas == "50-00-0" for entry in values), "Formaldehyde's set ends at 271 K."


def test_an_activity_coefficient_becomes_log_k_at_its_own_temperature():
    """Benzene in water at 25 °C has ln γ 7.82, and log K(water/air) 0.64."""
    unit = parse_unit("ln gamma", PARTITIONING)
    assert unit.to_standard(7.82, conversion_inputs("c1ccccc1", "O", 298.15)) == pytest.approx(0.64, abs=0.01)
    assert conversion_inputs("c1ccccc1", "O", 353.25).vapour_pressure == pytest.approx(101_325, rel=0.01)


def test_brouwers_values_keep_their_temperatures(sources):
    entries = entries_of("brouwer")
    values = [entry for entry in entries if isinstance(entry, MeasurementEntry)]
    assert (len(entries), min(entry.temperature for entry in values)) == (20870, 250.0)
    assert len(values) > 0.94 * len(entries)


def test_the_enthalpy_equations_give_benzene_its_usual_enthalpy_in_every_solvent():
    """Its enthalpy of vaporisation is 33.8 kJ/mol, and mixing takes little heat: most in water and alcohols."""
    benzene = {"e": 0.61, "s": 0.52, "a": 0, "b": 0.14, "l": 2.786, "c": 1}
    for entry in entries_of("enthalpy_equations"):
        assert -37.5 < sum(entry.coefficients[name] * value for name, value in benzene.items()) < -25


def test_lipophilicity_is_at_ph_7_4(sources):
    values = values_of("lipophilicity")
    assert (len(values), {entry.ph for entry in values}) == (4200, {7.4})


def test_enthalpies_are_in_kilojoules(db):
    found = {entry.property: entry.value for entry in values_of("enthalpies") if entry.solute.cas == "71-43-2"}
    assert found == pytest.approx({"h_vaporisation": 33.8, "h_fusion": 9.87}, abs=0.2)
