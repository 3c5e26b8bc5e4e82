"""A small made-up data set. Its values follow simple rules plus seeded noise; none is a measurement."""

from functools import cache

import numpy as np
import pandas as pd

from curation.chemistry.mcgowan import mcgowan_volume
from curation.chemistry.structures import standardise
from curation.editing import bulk
from curation.importing import builtin
from curation.models import DescriptorSet, Measurement, Reference, Solute, Solvent, Status

CITATION = "Made-up values for partdb's tests"

# What each group and each skeleton adds to E, S, A, B and L.
GROUPS = {
    "": (0, 0, 0, 0, 0),
    "O": (0.23, 0.42, 0.37, 0.48, 1.0),
    "OC": (0.04, 0.25, 0, 0.45, 0.95),
    "N": (0.22, 0.35, 0.16, 0.6, 1.0),
    "N(C)C": (0.1, 0.18, 0, 0.7, 1.5),
    "Cl": (0.2, 0.4, 0, 0.1, 1.1),
    "Br": (0.36, 0.4, 0, 0.12, 1.5),
    "F": (0.02, 0.33, 0, 0.1, 0.1),
    "C#N": (0.17, 0.9, 0, 0.36, 1.45),
    "C=O": (0.18, 0.65, 0, 0.45, 1.15),
    "C(C)=O": (0.14, 0.68, 0, 0.5, 1.65),
    "C(=O)O": (0.2, 0.62, 0.6, 0.45, 1.7),
    "C(=O)OC": (0.1, 0.6, 0, 0.45, 1.8),
    "C(N)=O": (0.42, 1.3, 0.55, 0.68, 2.9),
    "[N+](=O)[O-]": (0.24, 0.95, 0, 0.3, 1.8),
    "C=C": (0.09, 0.08, 0, 0.07, 0.9),
}
SKELETONS = {
    **{"C" * count: (0, 0, 0, 0, 0.5 * count - 0.35) for count in range(2, 12)},
    "CC(C)C": (0, 0, 0, 0, 1.45),
    "CC(C)CCC": (0, 0, 0, 0, 2.5),
    "C1CCCCC1": (0.3, 0.1, 0, 0, 2.95),
    "c1ccccc1": (0.6, 0.5, 0, 0.14, 2.8),
    "c1ccccc1C": (0.6, 0.5, 0, 0.14, 3.3),
    "c1ccc2ccccc2c1": (1.35, 0.9, 0, 0.2, 5.15),
}
NAMES = {"CCO": "ethanol", "CCCCO": "1-butanol", "CCCCCC": "hexane", "Cc1ccccc1": "toluene", "Oc1ccccc1": "phenol"}
NAMES |= {"c1ccccc1": "benzene", "CCCCCCCCO": "1-octanol"}
# Each solvent's structure, and its s, a, b, v, l and c against air.
SOLVENTS = {
    "water": ("O", (2.3, 3.7, 4.8, -2.2, 0.4, -0.6)),
    "hexane": ("CCCCCC", (0, 0, 0, 0.7, 0.8, 0.1)),
    "toluene": ("Cc1ccccc1", (1.3, 0.6, 0, 1.1, 0.7, -0.2)),
    "ethanol": ("CCO", (1.0, 3.8, 1.3, 0.6, 0.7, -0.1)),
}


@cache
def descriptors() -> pd.DataFrame:
    """About 250 solutes, as the plain table name, smiles, E, S, A, B, V, L, reference."""
    sums = {
        standardise(skeleton + group).smiles: np.add(base, added)
        for skeleton, base in SKELETONS.items()
        for group, added in GROUPS.items()
    }
    values = np.array(list(sums.values()))
    noise = np.random.default_rng(1).normal(0, (0.02, 0.03, 0.02, 0.02, 0.08), values.shape)
    table = pd.DataFrame((values + noise * (values != 0)).round(3), columns=list("ESABL"))
    table.insert(4, "V", mcgowan_volume(list(sums)).round(4))
    table.insert(0, "smiles", list(sums))
    table.insert(0, "name", [NAMES.get(smiles, "") for smiles in sums])
    return table.assign(reference=CITATION)


@cache
def ratios() -> pd.DataFrame:
    """log K of every fourth solute in each of SOLVENTS, as the plain table smiles, solvent, against, log_k."""
    rng, solutes = np.random.default_rng(2), descriptors()
    solutes = solutes[(solutes.index % 17 % 4 == 0) | (solutes.name == "benzene")]
    factors = np.column_stack([solutes[list("SABVL")], np.ones(len(solutes))])
    return pd.concat(
        pd.DataFrame({"smiles": solutes.smiles, "solvent": name, "against": "air", "reference": CITATION}).assign(
            log_k=(factors @ parameters + rng.normal(0, 0.1, len(solutes))).round(3)
        )
        for name, (_, parameters) in SOLVENTS.items()
    ).reset_index(drop=True)


def create_records():
    """Store the built-in records and both tables, approved."""
    builtin.install()
    approved = {"status": Status.APPROVED}
    cited = approved | {"reference": Reference.objects.create(citation=CITATION, year=2026, **approved)}

    def create(records):
        return bulk.create_records(list(records), user=None, reason="Sample")

    solutes = {solute.smiles: solute for solute in Solute.objects.all()}
    new = [Solute(name=row.name, entered=row.smiles, **approved) for row in descriptors().itertuples()]
    for solute in new:
        solute.set_structure()
    solutes |= {solute.smiles: solute for solute in create(each for each in new if each.smiles not in solutes)}
    create(
        DescriptorSet(solute=solutes[row["smiles"]], **{name: row[name] for name in "ESABVL"}, **cited)
        for row in descriptors().to_dict("records")
    )
    phases = {phase.name: phase for phase in Solvent.objects.filter(wet=False)}
    for name, (smiles, _) in SOLVENTS.items():
        if name not in phases:
            phases[name] = Solvent.objects.create(name=name, compound=solutes[smiles], state="liquid", **approved)
    create(
        Measurement(solute=solutes[smiles], solvent=phases[solvent], against=phases["air"], value=log_k, **cited)
        for smiles, solvent, log_k in ratios()[["smiles", "solvent", "log_k"]].itertuples(index=False)
    )
