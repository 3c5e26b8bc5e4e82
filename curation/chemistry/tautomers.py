"""The usual tautomer of an InChI.

A standard InChI says which atoms share mobile hydrogens, but not where they sit, and the InChI library rebuilds
an amide as an imidic acid. Here the hydrogens move within those groups to where a chemist would draw them. The
result depends on the InChI alone, so every spelling of a compound gets the same one.
"""

import re
from itertools import permutations

from rdkit import Chem

MOBILE_GROUP = re.compile(r"\(H\d*(?:-\d*)?((?:,\d+)+)\)")

_SINGLE, _DOUBLE = Chem.BondType.SINGLE, Chem.BondType.DOUBLE
# What it costs an atom to take the double bond and give up the hydrogen. Every pattern that matches adds its cost.
_COSTS = [
    (Chem.MolFromSmarts(smarts), cost)
    for smarts, cost in [
        ("[#8]", -40),  # amide, not imidic acid
        ("[#16,#34]", -20),  # thioamide
        ("[#7R0]", 10),  # aminopyridine, not pyridone imine
        ("[#7D1]", 2),
        ("[#7;$(*@[#6X4]),$(*@*@[#6X4]),$(*@[#16X4])]", 6),  # leave the double bonds to a ring that can be aromatic
        ("[#7r5]", 4),  # 7-azaindole: a pyrrole and a pyridine
        ("[#7R;$(*~[#6]~[#8D1,#16D1])]", 2),  # guanine: NH beside the carbonyl
        ("[#7r5;$(*~[R2])]", 1),  # 1H-indazole
    ]
]


def usual_tautomer(inchi: str) -> Chem.Mol | None:
    """The molecule of a one-component InChI, or None if the InChI library cannot rebuild it."""
    mol = Chem.MolFromInchi(inchi)
    main_layers = inchi.partition("/i")[0]
    # The rebuilt atoms are in the InChI's own order.
    groups = [[int(number) - 1 for number in group[1:].split(",")] for group in MOBILE_GROUP.findall(main_layers)]
    if mol is None or not groups:
        return mol
    costs = dict.fromkeys((atom for group in groups for atom in group), 0)
    for pattern, cost in _COSTS:
        for (atom,) in mol.GetSubstructMatches(pattern):
            if atom in costs:
                costs[atom] += cost
    Chem.Kekulize(mol, clearAromaticFlags=True)
    # Each move lowers the total cost, so this ends.
    while any(
        _move_hydrogen(mol, donor, acceptor)
        for group in groups
        for donor, acceptor in permutations(group, 2)
        if costs[donor] < costs[acceptor]
    ):
        pass
    failed = Chem.SanitizeMol(mol, catchErrors=True)
    return None if failed else mol


def _move_hydrogen(mol: Chem.Mol, donor: int, acceptor: int) -> bool:
    giver, taker = mol.GetAtomWithIdx(donor), mol.GetAtomWithIdx(acceptor)
    if not giver.GetTotalNumHs() or not (path := _alternating_path(mol, [donor], acceptor, set())):
        return False
    for atom, change in ((giver, -1), (taker, 1)):
        atom.SetNumExplicitHs(atom.GetTotalNumHs() + change)
        atom.SetNoImplicit(True)
    for step in range(len(path) - 1):
        bond = mol.GetBondBetweenAtoms(path[step], path[step + 1])
        bond.SetBondType(_SINGLE if step % 2 else _DOUBLE)
        bond.SetStereo(Chem.BondStereo.STEREONONE)
    mol.UpdatePropertyCache(strict=False)
    return True


def _alternating_path(mol: Chem.Mol, path: list[int], goal: int, tried: set[tuple[int, int]]) -> list[int]:
    """`path` continued by single and double bonds in turn, to end on `goal` with a double bond; or empty."""
    wanted = _SINGLE if len(path) % 2 else _DOUBLE
    if path[-1] == goal:
        return path if wanted == _SINGLE else []
    for bond in mol.GetAtomWithIdx(path[-1]).GetBonds():
        atom = bond.GetOtherAtomIdx(path[-1])
        if bond.GetBondType() == wanted and atom not in path and (path[-1], atom) not in tried:
            tried.add((path[-1], atom))
            if found := _alternating_path(mol, [*path, atom], goal, tried):
                return found
    return []
