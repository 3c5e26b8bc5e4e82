"""The functional group that each atom belongs to."""

from dataclasses import dataclass

import numpy as np

from predictions.science.features.graph.graphs import AROMATIC, Graphs


@dataclass(frozen=True)
class Groups:
    """One entry for each atom."""

    names: tuple[str, ...]
    index: np.ndarray
    """Into `names`."""
    degree: np.ndarray
    aromatic: np.ndarray
    unsaturated: np.ndarray

    def of(self, *names: str) -> np.ndarray:
        return self.weigh(dict.fromkeys(names, 1.0)) > 0

    def weigh(self, weights: dict[str, float]) -> np.ndarray:
        """Each atom's weight, given those of some groups."""
        table = np.zeros(len(self.names))
        table[[self.names.index(name) for name in weights]] = list(weights.values())
        return table[self.index]


def find_groups(graphs: Graphs) -> Groups:
    around, hydrogens = graphs.around, graphs.hydrogens
    c, n, o, s, p, si = (graphs.element == number for number in (6, 7, 8, 16, 15, 14))
    every = np.ones(len(c))
    degree = around(every)
    aromatic, double, triple = (around(every, order) > 0 for order in (AROMATIC, 2, 3))
    has_h = hydrogens > 0
    oxo = o & (degree == 1) & ~has_h
    oxos = around(oxo)
    acyl = c & (around(oxo | s, 2) > 0)
    nitro = n & (oxos >= 2)
    oxoacid = (s | p) & (around(oxo | s, 2) + oxos > 0)

    def beside(atoms: np.ndarray) -> np.ndarray:
        return around(atoms) > 0

    on_acyl, on_ring, on_oxoacid = beside(acyl), beside(aromatic), beside(oxoacid)
    # N2, O2, CO2 and their like: the N is no nitrile's, and the O no carbonyl's.
    is_gas = (graphs.total(every) <= 3) & (graphs.total(hydrogens) == 0)
    # The first rule that fits an atom names it.
    rules = {
        "gas atom": graphs.is_element(2, 7, 8, 10, 18) & is_gas[graphs.molecule],
        "nitro O": oxo & beside(nitro),
        "N-oxide O": oxo & beside(n),
        "sulfonyl O": oxo & beside(s & (oxos >= 2)),
        "S or P oxide O": oxo & beside(s | p),
        "amide O": oxo & beside(acyl & beside(n)),
        "carboxyl O": oxo & beside(acyl & (around(o) >= 2)),
        "carbonyl O": oxo,
        "acid OH": o & has_h & (on_acyl | on_oxoacid),
        "phenol OH": o & has_h & on_ring,
        "alcohol OH": o & has_h,
        "aromatic O": o & aromatic,
        "ester O": o & (on_acyl | on_oxoacid | beside(nitro)),
        "siloxy O": o & beside(si),
        "aryl ether O": o & on_ring,
        "ether O": o,
        "nitro N": nitro,
        "nitrile N": n & triple,
        "imide NH": n & has_h & (around(acyl | oxoacid) >= 2),
        "sulfonamide NH": n & has_h & on_oxoacid,
        "amide NH2": n & (hydrogens > 1) & on_acyl,
        "amide NH": n & has_h & on_acyl,
        "pyrrole NH": n & aromatic & has_h,
        "pyridine N": n & aromatic & (degree == 2),
        "pyrrole N": n & aromatic,
        "imine N": n & double,
        "amide N": n & (on_acyl | on_oxoacid),
        "aniline NH": n & has_h & on_ring,
        "aniline N": n & on_ring,
        "amine NH": n & has_h,
        "amine N": n,
        "oxidised S": s & (degree > 2),
        "thiono S": s & double,
        "aromatic S": s & aromatic,
        "sulfide S": s,
        "P": p,
        "Si": si,
        "aryl F": (graphs.element == 9) & on_ring,
        "F": graphs.element == 9,
        "aryl Cl": (graphs.element == 17) & on_ring,
        "Cl": graphs.element == 17,
        "Br": graphs.element == 35,
        "I": graphs.element == 53,
        "other": ~c,
        "acyl C": acyl,
        "fused C": around(every, AROMATIC) == 3,
        "aromatic CH": aromatic & has_h,
        "aromatic C": aromatic,
        "alkyne C": triple,
        "alkene C": double,
        "branched C": degree > 2,
        "ring CH2": graphs.in_ring,
        "CH2": degree == 2,
        "CH3": c,
    }
    return Groups(tuple(rules), np.argmax(list(rules.values()), axis=0), degree, aromatic, aromatic | double | triple)
