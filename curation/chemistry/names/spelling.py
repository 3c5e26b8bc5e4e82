"""The ways in which one name is spelled."""

import re
import unicodedata

_GREEK = {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "ω": "omega"}
_PLAIN = str.maketrans({**_GREEK, **dict.fromkeys("‐‑‒–—−", "-"), **dict.fromkeys("′’‘`´", "'")})
_LOOSE_GREEK = re.compile(rf"\.?\b({'|'.join(_GREEK.values())})\b[ .-]*(?=[a-z])")
# A separator between two digits, and the sign of a rotation, tell compounds apart. No other punctuation does.
_BETWEEN_DIGITS = re.compile(r"(?<=[\d'])[\s,.:_-]+(?=\d)")
_IDLE_PUNCTUATION = re.compile(r"(?<!\()-|-(?!\))|[\s,.:_()\[\]{}]")
_STEREO_PREFIX = re.compile(
    r"(?<![a-z])(?:cis|trans|endo|exo|syn|anti|meso|erythro|threo|allo|epi|alpha|beta|gamma|delta|epsilon)\b"
    r"|(?<=[(,\d])[ezrs](?=[,)])"
)


def plain(name: str) -> str:
    """Return the name in lower case, with Greek letters spelled out and ASCII dashes and primes."""
    if not name.isascii():
        name = unicodedata.normalize("NFKC", name.translate(_PLAIN)).casefold().translate(_PLAIN)
    return " ".join(name.casefold().split())


def name_key(name: str) -> str:
    """Return what all spellings of a name share: `β-HCH`, `beta HCH` and `betaHCH` have one key."""
    return _IDLE_PUNCTUATION.sub("", _BETWEEN_DIGITS.sub("|", plain(name).replace("sulph", "sulf")))


def spellings(name: str) -> list[str]:
    """Return the spellings under which a catalogue may list the name, the given one first."""
    simple = plain(name)
    return list(dict.fromkeys([name.casefold(), simple, _LOOSE_GREEK.sub(r"\1-", simple).replace("sulph", "sulf")]))


def stereo_prefixes(name: str) -> list[str]:
    """Return the parts of a name that may say which stereoisomer it is, with Z as cis and E as trans."""
    return sorted({"z": "cis", "e": "trans"}.get(found, found) for found in _STEREO_PREFIX.findall(plain(name)))


def has_locants(name: str) -> bool:
    """Return whether the name numbers its positions. A program can misread one that does not, such as germine."""
    return bool(re.search(r"\d[a-z']*[-,]", plain(name)))
