import math

import pytest

from predictions.predictor.predicted import PredictionError

NEW = "CCCCOCC(F)CCO"


def amounts(**phases):
    return [{"phase": name.replace("_", " "), "amount": amount} for name, amount in phases.items()]


def test_recovery_follows_from_log_k_and_its_interval(calculate, log_k):
    found = calculate("extraction", solute="phenol", solvent="toluene", solvent_volume=20, feed_volume=100, repeats=3)
    own = log_k("phenol", "toluene", "water")
    expected = [1 - (1 + 0.2 * 10**end) ** -3 for end in (own.value, own.low, own.high)]
    assert [found.recovery.value, found.recovery.low, found.recovery.high] == pytest.approx(expected)
    assert [step.value for step in found.steps] == sorted({step.value for step in found.steps})


@pytest.mark.parametrize(
    ("solvent", "against"), [("ethanol", "water"), ("water", "ethanol"), ("toluene", "hexane"), ("water", "water")]
)
def test_miscible_liquids_are_refused(calculate, solvent, against):
    with pytest.raises(PredictionError, match="mix"):
        calculate("extraction", solute="phenol", solvent=solvent, against=against)
    with pytest.raises(PredictionError, match="mix|twice"):  # noqa: RUF043
        calculate("shares", solute="phenol", phases=[{"phase": name, "amount": 1} for name in (solvent, against)])


def test_ions_stay_in_the_water_whichever_side_it_is_on(calculate):
    acid = {"solute": "CCCC(=O)O", "ph": 6.8, "pka_acid": 4.8}
    out, back = (
        calculate("extraction", solvent="toluene", **acid),
        calculate("extraction", solvent="water", against="toluene", **acid),
    )
    assert out.log_d.value == pytest.approx(out.log_k.value - math.log10(101))
    assert out.recovery.value + back.recovery.value == pytest.approx(1)
    shares = calculate("shares", phases=amounts(toluene=1, water=1), **acid)
    assert shares.phases[0].share.value == pytest.approx(out.recovery.value)


def test_a_pka_needs_a_ph_and_that_needs_water(calculate):
    with pytest.raises(PredictionError, match="Give the pH"):
        calculate("extraction", solute="phenol", solvent="toluene", pka_acid=10)
    with pytest.raises(PredictionError, match="needs water"):
        calculate("shares", solute="phenol", phases=amounts(air=1, toluene=1), ph=7, pka_acid=10)


def test_two_phases_share_as_one_extraction_does(calculate):
    extracted = calculate("extraction", solute=NEW, solvent="hexane", solvent_volume=0.5).recovery
    share = calculate("shares", solute=NEW, phases=amounts(water=1, hexane=0.5)).phases[1].share
    assert (share.value, share.low, share.high) == pytest.approx(
        (extracted.value, extracted.low, extracted.high), rel=0.1
    )


def test_errors_shared_through_water_cancel_between_two_other_phases(calculate, log_k):
    own = log_k(NEW, "hexane")
    found = calculate("shares", solute=NEW, phases=amounts(air=10**own.value, hexane=1, water=1e-12))
    share = found.phases[1].share
    assert share.value == pytest.approx(0.5, abs=0.01)
    assert math.log10(share.high / (1 - share.high)) == pytest.approx(own.high - own.value, rel=0.15)


def test_a_tissue_is_the_sum_of_its_parts(calculate, log_k):
    parts = {"membrane lipid": 0.03, "muscle protein": 0.17, "storage lipid": 0.02}
    found = calculate("shares", solute="toluene", phases=amounts(water=0.78, **parts))
    whole = 0.78 + sum(share * 10 ** log_k("toluene", name, "water").value for name, share in parts.items())
    assert found.log_capacity.value == pytest.approx(math.log10(whole))
    assert sum(row.share.value for row in found.phases) == pytest.approx(1)
    assert found.temperature_k == 310.15


@pytest.mark.parametrize(("asked", "kelvin"), [(None, 298.15), ("37 °C", 310.15), ("10 °C", 283.15)])
def test_phases_whose_equations_hold_at_two_temperatures_share_one_balance(calculate, predictor, asked, kelvin):
    parts = {"air": 1, "membrane lipid": 0.1}
    found = calculate("shares", solute="toluene", phases=amounts(water=1, **parts), temperature=asked)
    routes = predictor.routes(list(map(predictor.phase, parts)), predictor.phases.water, temperature=kelvin)
    ratios = [
        10 ** predictor.log_k(predictor.describe([predictor.compound("toluene")]), each)[0].value for each in routes
    ]
    assert found.temperature_k == pytest.approx(kelvin)
    assert found.log_capacity.value == pytest.approx(math.log10(1 + ratios[0] + 0.1 * ratios[1]))


def test_an_anion_binds_to_albumin_and_is_refused_where_nothing_is_known_of_it(calculate):
    acid = {"solute": "CCCCCCCCCC(=O)O", "ph": 7.4}
    found = calculate("shares", phases=amounts(water=1, albumin=0.04, storage_lipid=0.001), **acid)
    assert found.phases[1].log_d.value == pytest.approx(found.phases[1].log_k.value)
    assert found.phases[1].share.value > 0.8
    with pytest.raises(PredictionError, match=r"muscle protein.*no relation for ions"):
        calculate("shares", phases=amounts(water=1, muscle_protein=0.2), **acid)


def test_warming_drives_a_solute_into_the_headspace(calculate):
    cold, warm = (
        calculate("shares", solute="toluene", phases=amounts(water=1, air=1), temperature=each)
        for each in ("5 °C", "60 °C")
    )
    assert 4 < 10 ** (warm.phases[1].log_k.value - cold.phases[1].log_k.value) < 12


def test_a_ranking_leaves_out_solvents_that_would_boil(calculate):
    names = [
        [row.solvent.name for row in calculate("rank", solute="phenol", limit=1000, temperature=each).solvents]
        for each in ("25 °C", "140 °C")
    ]
    assert "hexane" in names[0]
    assert set() < set(names[1]) < set(names[0]) - {"hexane"}
