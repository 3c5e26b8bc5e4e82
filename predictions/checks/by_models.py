"""Findings that need a model: values that the models, fitted without them, do not believe."""

from collections.abc import Collection, Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from rdkit import Chem

from curation.checks.queue import FindingCandidate, Kind, SuggestedEdit, severity_between
from curation.checks.tables import Tables
from curation.chemistry.mcgowan import mcgowan_volume
from curation.domain.abraham import DESCRIPTORS
from curation.domain.quantities import BOILING_POINT
from curation.domain.records import Records
from predictions.methods.systems import SYSTEMS, covers
from predictions.science.estimator import TooFewRows
from predictions.science.features.graph.features import featurise
from predictions.science.gp.descriptors.covariance import default_kernels
from predictions.science.gp.descriptors.fitting import held_out
from predictions.science.gp.descriptors.process import functionality
from predictions.science.gp.descriptors.regression import regress
from predictions.science.lfer.calibration import OUTLIER_RESIDUAL
from predictions.science.lfer.cycles import PhaseTree, net_coefficients
from predictions.science.lfer.equations import MODELLED, design_matrix

DOUBTFUL = 4.0
"""Standard errors between a value and the estimate of a model that has not seen it."""
DOUBTFUL_IF_A_SLIP_EXPLAINS_IT = 3.0
LEAST_ERROR = 0.03
"""No descriptor is doubted for less than a few times this, however sure the model is."""
DOUBTFUL_VALUE = 6.0
"""The same for a measurement. Its model is rougher, and misses real values by more."""
FEWEST_COMPOUNDS, MOST_IN_A_PROCESS = 100, 2500
RANGE_OF_S = 1.8
"""From the 10th to the 90th percentile."""
TYPICAL_COEFFICIENTS = np.array([0.6, 2.3, 3.7, 4.8, 0.9])
"""The largest that the equations for water and octanol give to E, S, A, B and L."""
JUDGED_ELEMENTS = frozenset(["C", "N", "O", "S", "P", "F", "Cl", "Br", "I", "Si"])
JUDGED_SIZES = range(4, 45)
"""Heavy atoms."""
SURE_EXCESS = 1.7
"""How many times DOUBTFUL_VALUE too low a boiling point must be for the finding to advise flagging it. Such a one was
taken at reduced pressure. Any other miss may be the model's, so it comes with no advice."""
FLAG = "Flag as an outlier"
VOLUME = DESCRIPTORS.index("V")


def candidates_of_models(tables: Tables, approved: Records) -> Iterator[FindingCandidate]:
    """The equations come from the approved records. The other models are fitted here, so no snapshot is needed."""
    calculated = _calculated(tables, approved)
    yield from large_residuals(tables, calculated)
    yield from implausible_descriptors(tables)
    yield from implausible_values(tables, set(calculated.id))


def implausible_descriptors(tables: Tables) -> Iterator[FindingCandidate]:
    sets = tables.descriptor_sets
    forms, values = sets.form.tolist(), sets[list(DESCRIPTORS)].to_numpy()
    modelled, trusted = sets[list(MODELLED)].to_numpy(), np.ones(len(sets), bool)
    try:
        # A gross error drags its neighbours' estimates with it, so they are judged again without the first suspects.
        for _ in range(2):
            estimates = held_out(forms, modelled, trusted)
            errors = np.hypot(estimates.errors, LEAST_ERROR)
            trusted = _worst((modelled - estimates.values) / errors) < DOUBTFUL
    except TooFewRows:
        return
    expected = np.insert(estimates.values, VOLUME, mcgowan_volume(forms), axis=1)
    errors = np.insert(errors, VOLUME, LEAST_ERROR, axis=1)
    misses = np.delete((values - expected) / errors, VOLUME, axis=1)
    for at in np.flatnonzero(_worst(misses) >= DOUBTFUL_IF_A_SLIP_EXPLAINS_IT):
        row, worst = sets.iloc[at], float(_worst(misses[at]))
        slip = _likely_slip(values[at], expected[at], errors[at])
        if worst < DOUBTFUL and slip is None:
            continue
        sentences = [
            f"{name} is {values[at, column]:g}, but the model fitted without it expects "
            f"{expected[at, column]:.2f} ± {errors[at, column]:.2f}."
            for name, miss in zip(MODELLED, misses[at], strict=True)
            for column in [DESCRIPTORS.index(name)]
            if abs(miss) >= DOUBTFUL_IF_A_SLIP_EXPLAINS_IT
        ]
        yield FindingCandidate(
            Kind.DESCRIPTORS,
            _severity_of_set(np.delete(values[at] - expected[at], VOLUME), misses[at], is_slip=slip is not None),
            " ".join(sentences) + (f" It would fit after this: {slip.label}." if slip else ""),
            (row.id, row.form, *values[at]),
            int(row.solute_id),
            descriptor_sets=(int(row.id),),
            suggestions=(slip,) if slip else (),
        )


def _severity_of_set(gaps: np.ndarray, misses: np.ndarray, is_slip: bool) -> float:
    """Rank a set by how far its doubtful descriptors move a typical log K, and by how sure the model is of that."""
    shift = np.nansum(np.abs(gaps) * TYPICAL_COEFFICIENTS * (np.abs(misses) >= DOUBTFUL_IF_A_SLIP_EXPLAINS_IT))
    sureness = severity_between(40 if is_slip else 25, 100, float(_worst(misses)) / DOUBTFUL)
    return sureness * min(1.0, 0.5 + float(shift) / 4)


def _worst(misses: np.ndarray) -> np.ndarray:
    return np.nan_to_num(np.abs(misses)).max(axis=-1)


def _likely_slip(values: np.ndarray, expected: np.ndarray, errors: np.ndarray) -> SuggestedEdit | None:
    """The shifted decimal point or swapped pair that best explains a set, if undoing it leaves nothing odd."""
    given = {name: float(value) for name, value in zip(DESCRIPTORS, values, strict=True) if not np.isnan(value)}
    repairs = {
        f"Swap {one} and {other}": {one: given[other], other: given[one]} for one, other in combinations(given, 2)
    }
    for name, value in given.items():
        for factor in (0.1, 10, *([0] if expected[DESCRIPTORS.index(name)] == 0 else [])):
            repairs[f"Set {name} to {value * factor:g}"] = {name: float(f"{value * factor:.10g}")}
    repaired = np.array([[(given | repair).get(name, np.nan) for name in DESCRIPTORS] for repair in repairs.values()])
    misses = (repaired - expected) / errors
    best = int(np.nansum(misses**2, axis=1).argmin())
    label, repair = list(repairs.items())[best]
    changed = [DESCRIPTORS.index(name) for name in repair]
    if _worst(misses[best]) >= DOUBTFUL_IF_A_SLIP_EXPLAINS_IT or _worst(misses[best, changed]) > 2:
        return None
    return SuggestedEdit(label, {name: given[name] for name in repair}, repair)


def implausible_values(tables: Tables, judged: Collection[int]) -> Iterator[FindingCandidate]:
    """Measurements far from what the other compounds' values suggest. Those `judged` by an equation are passed over."""
    rows = tables.one_way.query("not is_salt")
    for (key, solvent, against, _), alike in rows.groupby(["key", "solvent_id", "against_id", "kelvin"]):
        values = alike.groupby("form").value.median()
        if len(values) < FEWEST_COMPOUNDS or values.nunique() < FEWEST_COMPOUNDS / 10 or alike.id.isin(judged).all():
            continue
        alike = alike[~alike.id.isin(judged)].join(_left_out(values), on="form")
        alike = alike.assign(excess=(alike.value - alike.expected).abs() / alike.error / DOUBTFUL_VALUE)
        for row in alike[(alike.excess > 1) & ~_is_seconded(alike)].itertuples():
            if not _can_be_judged(row.form):
                continue
            yield FindingCandidate(
                Kind.VALUE,
                severity_between(25, 85, row.excess),
                f"{tables.quantity(key, solvent, against)} is {row.value:.4g}, but a model fitted on the other "
                f"compounds expects {row.expected:.3g} ± {row.error:.2g}.",
                (row.id, row.value, row.form),
                row.solute_id,
                measurements=(row.id,),
                action=FLAG * (key == BOILING_POINT and row.value < row.expected and row.excess > SURE_EXCESS),
            )


def _can_be_judged(form: str) -> bool:
    """Return whether a model of the other compounds knows such a one. It does not know water, mercury or a wax."""
    atoms = [atom.GetSymbol() for atom in Chem.MolFromSmiles(form).GetAtoms()]
    return "C" in atoms and len(atoms) in JUDGED_SIZES and JUDGED_ELEMENTS.issuperset(atoms)


def _is_seconded(rows: pd.DataFrame) -> pd.Series:
    """Return whether each value has another of its compound near it, from another reference."""
    pairs = rows[["id", "form", "value", "error", "reference_id"]].merge(
        rows[["form", "value", "reference_id"]], on="form"
    )
    near = pairs[((pairs.value_x - pairs.value_y).abs() < pairs.error) & (pairs.reference_id_x != pairs.reference_id_y)]
    return rows.id.isin(near.id)


def _left_out(values: pd.Series) -> pd.DataFrame:
    """`expected` and `error` for each form, by the process of the descriptor S on this quantity's scale."""
    features = featurise(values.index.tolist())
    centre, scale = values.median(), (values.quantile(0.9) - values.quantile(0.1)) / RANGE_OF_S or 1.0
    scaled, kernel = ((values - centre) / scale).to_numpy(), default_kernels()["S"]
    expected, errors = np.empty((2, len(values)))
    for share in np.array_split(np.argsort(functionality(features)), -(-len(values) // MOST_IN_A_PROCESS)):
        _, left_out, variances = regress(kernel, features.take(share), scaled[share])
        misses, spread = np.abs(scaled[share] - left_out.values), np.sqrt(variances)
        expected[share] = left_out.values
        errors[share] = np.maximum(spread * np.quantile(misses / spread, 0.68), np.quantile(misses, 0.68))
        if (suspect := misses > DOUBTFUL_VALUE * errors[share]).any():
            process, left_out, _ = regress(kernel, features.take(share[~suspect]), scaled[share[~suspect]])
            expected[share[~suspect]] = left_out.values
            expected[share[suspect]] = process.predict(features.take(share[suspect]), {}).values
    return pd.DataFrame({"expected": centre + scale * expected, "error": scale * errors}, index=values.index)


def large_residuals(tables: Tables, calculated: pd.DataFrame) -> Iterator[FindingCandidate]:
    """Measured log K that lie far from their phases' equations, given the solute's measured descriptors."""
    for solute, rows in calculated.groupby("solute_id"):
        far = rows[rows.residual.abs() > OUTLIER_RESIDUAL]
        if len(far) >= 3 and len(far) >= len(rows) / 3:
            first = rows.iloc[0]
            yield FindingCandidate(
                Kind.RESIDUAL,
                severity_between(25, 75, far.residual.abs().median() / OUTLIER_RESIDUAL),
                f"{len(far)} of its {len(rows)} measured log K miss their equations by more than one log unit, and by "
                f"up to {far.residual.abs().max():.1f}. That points to its descriptors or its structure.",
                (first.set_id, *first[list(DESCRIPTORS)]),
                int(solute),
                descriptor_sets=(int(first.set_id),),
                measurements=tuple(far.id),
            )
            continue
        for row in far.itertuples():
            yield FindingCandidate(
                Kind.RESIDUAL,
                severity_between(15, 75, abs(row.residual) / OUTLIER_RESIDUAL),
                f"{tables.quantity('', row.solvent_id, row.against_id)} is {row.value:.2f}, but the equation gives "
                f"{row.value - row.residual:.2f} from the solute's descriptors.",
                (row.id, row.value),
                int(solute),
                descriptor_sets=(row.set_id,),
                measurements=(row.id,),
            )


def _calculated(tables: Tables, approved: Records) -> pd.DataFrame:
    """The log K that equations cover, with their solutes' preferred descriptors and a `residual`."""
    sets = tables.descriptor_sets
    sets = sets[sets.preferred].dropna(subset=["S", "A", "B", "L"]).rename(columns={"id": "set_id"})
    sets.loc[sets.V.isna(), "V"] = mcgowan_volume(sets.form[sets.V.isna()].tolist())
    rows = tables.measurements[~tables.measurements.is_salt]
    rows = rows.merge(sets[["set_id", "solute_id", *DESCRIPTORS]], on="solute_id").assign(residual=np.nan)
    systems, keys = SYSTEMS.fit(SYSTEMS.rows(approved), {}).model.systems, approved.phases.key
    for kelvin, alike in rows[rows.key == ""].groupby("kelvin"):
        tree = PhaseTree(system for system in systems if covers(system.equation, kelvin))
        for (solvent, against), pairs in alike.groupby(["solvent_id", "against_id"]):
            if solvent in keys and against in keys and (legs := tree.path(keys[solvent], keys[against])):
                terms = design_matrix(pairs[list(DESCRIPTORS)].to_numpy())
                used = (coefficients := net_coefficients(legs)) != 0
                rows.loc[pairs.index, "residual"] = pairs.value - terms[:, used] @ coefficients[used]
    return rows.dropna(subset="residual")
