"""The shorthand of environmental chemistry, read by rule: congener numbers, PFAS and siloxanes."""

import re
from collections.abc import Callable

from curation.chemistry.names.spelling import plain
from curation.chemistry.parsing import StructureError

# The substituted positions on each ring of congeners 1 to 209: Ballschmiter and Zell's numbering as revised in 1992,
# which the US EPA uses. The brominated biphenyls and the diphenyl ethers take the same numbers.
CONGENERS = """
2 3 4 2-2 23 2-3 24 2-4 25 26
3-3 34 3-4 35 4-4 23-2 24-2 25-2 26-2 23-3
234 23-4 235 236 24-3 25-3 26-3 24-4 245 246
25-4 26-4 34-2 35-2 34-3 35-3 34-4 345 35-4 23-23
234-2 23-24 235-2 23-25 236-2 23-26 24-24 245-2 24-25 246-2
24-26 25-25 25-26 26-26 234-3 23-34 235-3 23-35 236-3 234-4
2345 2346 235-4 236-4 2356 24-34 245-3 24-35 246-3 25-34
26-34 25-35 26-35 245-4 246-4 345-2 34-34 345-3 34-35 35-35
345-4 234-23 235-23 236-23 234-24 2345-2 234-25 2346-2 234-26 235-24
236-24 235-25 2356-2 235-26 236-25 236-26 245-23 246-23 245-24 246-24
245-25 245-26 246-25 246-26 234-34 2345-3 235-34 234-35 2346-3 236-34
235-35 2356-3 236-35 2345-4 2346-4 23456 2356-4 245-34 246-34 245-35
246-35 345-23 345-24 345-25 345-26 345-34 345-35 234-234 2345-23 234-235
2346-23 234-236 235-235 2356-23 235-236 236-236 2345-24 234-245 2346-24 234-246
2345-25 23456-2 2345-26 2346-25 2346-26 235-245 2356-24 235-246 236-245 236-246
2356-25 2356-26 245-245 245-246 246-246 2345-34 234-345 2346-34 2345-35 23456-3
2346-35 235-345 2356-34 236-345 2356-35 23456-4 245-345 246-345 345-345 2345-234
2346-234 2345-235 23456-23 2345-236 2346-235 2346-236 2356-234 2356-235 2356-236 2345-245
23456-24 2345-246 2346-245 2346-246 23456-25 23456-26 2356-245 2356-246 2345-345 23456-34
2346-345 23456-35 2356-345 2345-2345 23456-234 2345-2346 2346-2346 23456-235 2345-2356 23456-236
2346-2356 2356-2356 23456-245 23456-246 23456-345 23456-2345 23456-2346 23456-2356 23456-23456
""".split()  # noqa: SIM905

_FAMILIES = {"pcb": ("Cl", "-"), "pbb": ("Br", "-"), "pbde": ("Br", "O"), "pcde": ("Cl", "O")}
"""Each family's halogen, and what joins its rings. Its name is also written without the P."""
_CHAINS = {"pr": 3, "b": 4, "pe": 5, "hx": 6, "hp": 7, "o": 8, "n": 9, "d": 10, "un": 11, "und": 11, "ud": 11}
_CHAINS |= {"do": 12, "dod": 12, "tr": 13, "trd": 13, "te": 14, "ted": 14, "hxd": 16, "od": 18}
"""The carbons of a perfluorinated chain, by the letters of Buck et al. 2011."""
_TELOMER_HEADS = {
    "oh": "CCO",
    "s": "CCS(=O)(=O)O",
    "sa": "CCS(=O)(=O)O",
    "ca": "CC(=O)O",
    "al": "CC=O",
    "i": "CCI",
    "o": "C=C",
    "ac": "CCOC(=O)C=C",
    "mac": "CCOC(=O)C(C)=C",
}
_SULFONAMIDE_HEADS = {"a": "", "e": "CCO", "aa": "CC(=O)O"}
_COUNTS = {"m": 1, "d": 2, "di": 2, "tr": 3, "tri": 3, "t": 4, "te": 4, "pe": 5, "hx": 6, "hp": 7, "o": 8}
_CHAIN = f"({'|'.join(_CHAINS)})"
_SILOXANE = re.compile(r"(?:siloxane)?([dl])([2-9]|10)(?:siloxane)?")


def read_shorthand(name: str) -> str | None:
    """Return the SMILES that the shorthand stands for, or None if it is none. Raises StructureError if it is wrong."""
    if len(name) > 40:
        return None
    text = re.sub(r"[\s_#()-]|no\.", "", plain(name))
    for pattern, build in _RULES:
        if found := pattern.fullmatch(text):
            return build(*found.groups(""))
    return None


def is_siloxane_shorthand(name: str) -> bool:
    """Return whether the name is such as D4, which may as well be a well on a plate."""
    return bool(_SILOXANE.fullmatch(re.sub(r"[\s_-]", "", plain(name))))


def _congener(family: str, number: str) -> str:
    if not 1 <= int(number) <= len(CONGENERS):
        raise StructureError(f"The congeners are numbered from 1 to {len(CONGENERS)}, so there is no number {number}.")
    halogen, link = _FAMILIES[f"p{family}"]
    first, _, second = CONGENERS[int(number) - 1].partition("-")

    def ring(positions: str) -> str:
        return "".join(f"c({halogen})" if str(place) in positions else "c" for place in range(2, 7))

    return f"c1({link}c2{_closed(ring(second), 2)}){_closed(ring(first), 1)}"


def _closed(ring: str, number: int) -> str:
    """Put the ring's closure on its last atom."""
    return re.sub(r"c(\(\w+\))?$", rf"c{number}\1", ring)


def _dioxin(locants: str, prefix: str, letter: str, kind: str) -> str | None:
    positions = set(locants.split(",")) - {""} or (set("12346789") if prefix == "o" else set())
    if not positions:
        return None
    if len(positions) != _COUNTS[prefix] or not positions <= set("12346789"):
        raise StructureError("The positions do not fit the number of halogens, or are not among 1 to 4 and 6 to 9.")
    atom = {place: f"c({'Cl' if letter == 'c' else 'Br'})" if place in positions else "c" for place in "12346789"}
    near, far = ("".join(map(atom.get, places)) for places in ("1234", "6789"))  # type: ignore[arg-type]
    return f"c12{near}c1Oc1{far}c1{'O' if kind == 'd' else '-'}2"


def _perfluoro(carbons: int) -> str:
    return "F" + "C(F)(F)" * carbons


def _acid(chain: str, kind: str) -> str:
    carbons = _CHAINS[chain]
    return _perfluoro(carbons - 1) + "C(=O)O" if kind == "a" else _perfluoro(carbons) + "S(=O)(=O)O"


def _sulfonamide(alkyl: str, chain: str, head: str) -> str:
    on_nitrogen = {"": "", "me": "(C)", "et": "(CC)"}[alkyl]
    return f"{_perfluoro(_CHAINS[chain])}S(=O)(=O)N{on_nitrogen}{_SULFONAMIDE_HEADS[head]}"


def _telomer(fluorinated: str, plain_carbons: str, head: str) -> str | None:
    if plain_carbons == "3":
        return _perfluoro(int(fluorinated)) + "CCC(=O)O" if head == "ca" else None
    if head == "uca":
        return _perfluoro(int(fluorinated) - 1) + "C(F)=CC(=O)O"
    return _perfluoro(int(fluorinated)) + _TELOMER_HEADS[head]


def _siloxane(kind: str, silicons: str) -> str | None:
    count = int(silicons)
    if kind == "l":
        return "C[Si](C)(C)" + "O[Si](C)(C)" * (count - 1) + "C"
    return "C[Si]1(C)" + "O[Si](C)(C)" * (count - 1) + "O1" if count > 2 else None


_RULES: list[tuple[re.Pattern[str], Callable[..., str | None]]] = [
    (re.compile(r"p?(cb|bb|bde|cde)(?:congener)?0*(\d{1,3})"), _congener),
    (re.compile(rf"((?:\d,)*\d)?({'|'.join(_COUNTS)})([cb])d([df])"), _dioxin),
    # PFOSA is the amide, and so this rule stands before that of the acids.
    (re.compile(r"n?(me|et)?p?f(b|hx|o)s(a|e|aa)"), _sulfonamide),
    (re.compile(rf"(?:n|l)?pf{_CHAIN}(a|s)"), _acid),
    (re.compile(rf"([2-9]|1\d)[:/]([23])ft(uca|{'|'.join(_TELOMER_HEADS)})"), _telomer),
    (_SILOXANE, _siloxane),
]
