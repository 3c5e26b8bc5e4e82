"""The ways of writing an atom or a bond in SMARTS, from the most specific to the most general (section 2.2.3).

A spelling gives None for an atom that it does not apply to.
"""

from collections.abc import Callable
from functools import cache
from itertools import combinations

from predictions.science.brown2022.graphs import AtomType, BondType

AtomSpelling = Callable[[AtomType], str | None]
BondSpelling = Callable[[BondType], str]

DONOR = "[!H0;#7,#8,#9]"
ACCEPTOR = "[#8,#7&+0&!v5&!$([nX3])]"
"""The paper's, with +0 added: RDKit draws the five-valent nitrogen of a nitro group as a cation."""
HALOGEN = "[#9,#17,#35,#53]"


def _with_tokens(*fields: str) -> AtomSpelling:
    @cache
    def spell(atom: AtomType) -> str:
        tokens = {
            "element": f"#{atom.element}",
            "aromatic": "a" if atom.aromatic else "A",
            "degree": f"D{atom.degree}",
            "hydrogens": f"H{atom.hydrogens}",
            "valence": f"v{atom.valence}",
            "charge": f"{atom.charge:+d}",
            "ring_bonds": f"x{atom.ring_bonds}",
            "rings": f"R{atom.rings}",
        }
        return f"[{';'.join(tokens[field] for field in fields)}]"

    return spell


specific_atom = _with_tokens(*AtomType._fields)
ring_free_atom = _with_tokens(*AtomType._fields[:-2])
bare_atom = _with_tokens("element", "aromatic")
ONE_OR_TWO_TOKENS = tuple(_with_tokens(*kept) for n in (1, 2) for kept in combinations(AtomType._fields, n))


def any_atom(atom: AtomType) -> str | None:
    return None if atom.element == 1 else "[!#1]"


def donor(atom: AtomType) -> str | None:
    return DONOR if atom.element in (7, 8, 9) and atom.hydrogens else None


def acceptor(atom: AtomType) -> str | None:
    like_pyrrole = atom.aromatic and atom.degree + atom.hydrogens == 3
    basic_nitrogen = atom.element == 7 and atom.charge == 0 and atom.valence != 5 and not like_pyrrole
    return ACCEPTOR if atom.element == 8 or basic_nitrogen else None


def halogen(atom: AtomType) -> str | None:
    return HALOGEN if atom.element in (9, 17, 35, 53) else None


def spelt_out(kind: AtomSpelling) -> AtomSpelling:
    """The ring-free spelling, for atoms of that kind alone."""
    return lambda atom: kind(atom) and ring_free_atom(atom)


def bond_ring(bond: BondType) -> str:
    return "@" if bond.in_ring else "!@"


def ring_free_bond(bond: BondType) -> str:
    return bond.symbol


def specific_bond(bond: BondType) -> str:
    return bond.symbol + bond_ring(bond)


def single_or_not(bond: BondType) -> str:
    return "-" if bond.symbol == "-" else "!-"
