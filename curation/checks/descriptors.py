"""Findings about descriptors that need no model."""

import re
from collections.abc import Iterator

from rdkit import Chem

from curation.checks.queue import FindingCandidate, Kind, SuggestedEdit, severity_between
from curation.checks.tables import Tables
from curation.chemistry.mcgowan import mcgowan_volume

VOLUME_TOLERANCE = 0.0055
"""Some sources print V to two decimals."""
_HAS_TRANSITION_METAL = re.compile(r"\[(?:Ti|V|Cr|Mn|Fe|Co|Ni|Cu|Zn|Mo|Ru|Rh|Pd|W|Os|Pt)\b")
DISAGREEMENT = {"E": 0.2, "S": 0.3, "A": 0.2, "B": 0.2, "L": 0.5}
"""About twice the error of a published descriptor."""


def wrong_volumes(tables: Tables) -> Iterator[FindingCandidate]:
    sets = tables.descriptor_sets.dropna(subset="V")
    sets = sets.assign(expected=mcgowan_volume(list(sets.form)))
    for row in sets[(sets.V - sets.expected).abs() > VOLUME_TOLERANCE].itertuples():
        gap = row.V - row.expected
        fluorines = sum(atom.GetSymbol() == "F" for atom in Chem.MolFromSmiles(row.form).GetAtoms())
        detail = f"V is {row.V:g}, but McGowan's rule gives {row.expected:g} for this structure."
        if fluorines and abs(gap - 0.02 * fluorines) < 0.002:
            severity = 25.0
            detail += " That is 0.02 more a fluorine. If the other descriptors were fitted with this V, keep it."
        elif _HAS_TRANSITION_METAL.search(row.form):
            severity = 15.0
            detail += " The rule counts bonds, and those to a metal can be drawn in several ways."
        else:
            severity = severity_between(30, 95, abs(gap) / 0.05)
            detail += " Either V or the structure is wrong."
        fix = SuggestedEdit(f"Set V to {row.expected:g}", {"V": row.V}, {"V": row.expected})
        yield FindingCandidate(
            Kind.VOLUME, severity, detail, (row.id, row.V, row.form), row.solute_id, None, (row.id,), (), (fix,)
        )


def acidity_without_hydrogen(tables: Tables) -> Iterator[FindingCandidate]:
    """Any hydrogen will do, because C–H can donate a hydrogen bond, as chloroform's does.

    Iodine, sulfur dioxide and other Lewis acids without carbon have an A that their authors meant.
    """
    sets = tables.descriptor_sets
    for row in sets[sets.A > 0].itertuples():
        atoms = Chem.MolFromSmiles(row.form).GetAtoms()
        is_organic = any(atom.GetSymbol() == "C" for atom in atoms)
        if is_organic and not any(atom.GetTotalNumHs() or atom.GetAtomicNum() == 1 for atom in atoms):
            yield FindingCandidate(
                Kind.ACIDITY,
                severity_between(25, 80, row.A / 0.1),
                f"A is {row.A:g}, but the structure has no hydrogen to donate.",
                (row.id, row.A, row.form),
                row.solute_id,
                descriptor_sets=(row.id,),
                suggestions=(SuggestedEdit("Set A to 0", {"A": row.A}, {"A": 0.0}),),
                action="Set A to 0",
            )


def disagreeing_sets(tables: Tables) -> Iterator[FindingCandidate]:
    sets = tables.descriptor_sets
    for solute, rivals in sets[sets.solute_id.duplicated(keep=False)].groupby("solute_id"):
        values = rivals[list(DISAGREEMENT)]
        excess = (values.max() - values.min()) / list(DISAGREEMENT.values())
        if excess.max() > 1 and not rivals.pinned.any():
            ranges = "; ".join(
                f"{name} from {values[name].min():g} to {values[name].max():g}" for name in excess.index[excess > 1]
            )
            yield FindingCandidate(
                Kind.DISAGREEMENT,
                severity_between(30, 80, excess.max()),
                f"Its {len(rivals)} descriptor sets disagree: {ranges}.",
                (*rivals.id, *values.to_numpy().ravel()),
                int(solute),
                descriptor_sets=tuple(rivals.id),
            )
