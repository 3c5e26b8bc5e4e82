"""The pKa model on a test set whose skeletons are out of training: `python -m benchmarks.pka --test FILE`.

The file is an SDF with the fields `pKa` and `marvin_pKa_type`, such as Baltruschat and Czodrowski's Novartis set. An
acid is scored by its most acidic step and a base by its most basic, which is what a user is told.
"""

import argparse
import os
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import django
import numpy as np
from rdkit import Chem

from curation.chemistry.ionisation import charge_of_step
from curation.chemistry.structures import StructureError, standardise
from curation.domain.entries import MeasurementEntry
from curation.domain.quantities import PKA_ACID
from predictions.science.estimates import Z95
from predictions.science.pka.fitting import fit_pka
from predictions.science.pka.ladders import Ladders
from predictions.science.pka.model import typical_ladders
from predictions.science.validation.statistics import agreement


@dataclass(frozen=True)
class Value:
    form: str
    skeleton: str
    is_acid: bool
    pka: float
    charge: int | None = None


def _value(smiles: str, is_acid: bool, pka: float, charge: int | None = None) -> Value:
    structure = standardise(smiles)
    return Value(structure.form, standardise(structure.form).inchikey[:14], is_acid, pka, charge)


def read_test(path: Path) -> Iterator[Value]:
    for number, mol in enumerate(Chem.SDMolSupplier(str(path)), start=1):
        try:
            yield _value(Chem.MolToSmiles(mol), mol.GetProp("marvin_pKa_type") == "acidic", float(mol.GetProp("pKa")))
        except StructureError as error:
            print(f"Test compound {number} is refused: {error}")


def read_training(without: Collection[str]) -> Iterator[Value]:
    """Yield the values of the source `pka`, less those of some skeletons."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "partdb.settings")
    django.setup()
    from curation.sources.pka import SOURCE

    for row in SOURCE.contents().rows:
        if isinstance(entry := row.entry, MeasurementEntry):
            with suppress(StructureError):
                value = _value(
                    entry.solute.entered, entry.property == PKA_ACID, entry.value, charge_of_step(entry.site)
                )
                if value.skeleton not in without:
                    yield value


def score(ladders: Ladders, test: list[Value]) -> str:
    columns = np.where([value.is_acid for value in test], ladders.most_acidic(), ladders.most_basic())
    rows = np.flatnonzero(columns >= 0)
    measured = np.array([value.pka for value in test])[rows]
    estimated, errors = ladders.values[rows, columns[rows]], ladders.errors[rows, columns[rows]]
    result = agreement(measured, estimated)
    return (
        f"n {result.n}, with no such step {len(test) - result.n}, RMSE {result.rmse:.2f}, MAE {result.mae:.2f}, "
        f"coverage {np.mean(np.abs(estimated - measured) <= Z95 * errors):.1%}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--test", type=Path, required=True, metavar="FILE")
    test = list(read_test(parser.parse_args().test))
    training = list(read_training({value.skeleton for value in test}))
    start = time.process_time()
    fit = fit_pka(
        [value.form for value in training],
        np.array([value.charge for value in training], dtype=float),
        np.array([value.is_acid for value in training]),
        np.array([value.pka for value in training]),
    )
    print(
        "Cross-validation by scaffold: n {n_train}, RMSE {rmse_cv:.2f}, MAE {mae_cv:.2f}, "
        "coverage {coverage_cv:.1%}".format_map(fit.figures),
        f"(fitted in {time.process_time() - start:.0f} s)",
    )
    forms = [value.form for value in test]
    print("Test set, by the model:", score(fit.model.ladders(forms), test))
    print("Test set, by the kinds of site alone:", score(typical_ladders(forms), test))


if __name__ == "__main__":
    main()
