"""Whether a text says that a value is predicted or measured. Every such word that partdb knows is here."""

import re
from enum import Enum, auto
from functools import lru_cache


class Claim(Enum):
    """What a text says about how a value was obtained."""

    NONE = auto()
    MEASURED = auto()
    PREDICTED = auto()
    UNCLEAR = auto()


RESULT_ORIGINS = ("calibrated", "empirical")
"""The origins of equations that partdb or IFSQSAR made. Under any other header, these words describe experiments."""
LONGEST = 300
"""Only this many characters of a text are looked at."""


def _words(*alternatives: str) -> re.Pattern[str]:
    """Match whole words in any case, where a digit, an underscore or the capital in `logKowPred` also ends one."""
    hump = "(?<=[a-z])(?=[A-Z])"
    return re.compile(rf"(?:(?<![^\W\d_])|{hump})(?i:{'|'.join(alternatives)})(?:(?![^\W\d_])|{hump})")


_PROGRAM = _words(
    r"(?:kow|koa|koc|henry|wskow|mpbp|epi)win|wskow|waternt|mpbpvp|epi[ _-]?(?:suite|web)(?:tm)?",
    r"cosmo[ _-]?(?:therm|rs|sac|quick|mic)|unifac|sparc|absolv|ifsqsar|qikprop|swissadme|chemaxon|percepta",
    r"(?:[acimswx]|mi|mol)logps?|acd[ /_-]?(?:labs|logp)",
)
_PREDICTED = _words(
    r"pred|predicted|predictions|calcd?|calculated|estd?|estim|estimate[ds]?|computed|modell?ed|simulated",
    r"in[ _-]silico|read[ _-]across",
    _PROGRAM.pattern,
)
# These name a method where a method is asked for. In a title or a remark they are as often only its subject.
_TOPIC = _words(
    r"predict\w*|estimat\w*|calculat\w*|computation(?:s|al)?|simulations?|theory|theoretical|qs[ap]rs?",
    r"group[ _-]contributions?|machine[ _-]learning|opera|vega|joback|crippen|dft|smd",
    r"(?:pp|sp)?[ _-]?lfers?|lsers?",
)
# These count only on their own, as "model compound" and "cal/mol" are no predictions.
_ALONE = _words(r"models?|cal(?! ?/)|comp")
_MEASURED = _words(
    r"exp|expt|exptl|experiment(?:s|al|ally)?|meas|measured|measurements?|obsd?|observed",
    r"shake[ _-]?flask|slow[ _-]?stir(?:ring)?|generator[ _-]column|hplc|fitted|regression",
)
_ASIDE = _words(
    rf"(?:not?|non|never|none is)[ -](?:{_PREDICTED.pattern}|{_MEASURED.pattern})",
    r"(?:estimated|calculated|experimental) (?:uncertaint(?:y|ies)|errors?|standard deviations?|precision|accuracy)",
    r"(?:prediction|estimation)[ _-]set",
)
_DERIVED = _words(r"(?:calcd?\.?|calculated|computed) from (?:the )?(?=(?:measured|experimental) (?!.*descriptor))\w+")
_WHOLE_TABLE = re.compile(r"(?i)\W*(?:notes?\W+)?(?:all|every|(?:the |these )?(?:values|data|results))\b")
_FILLER = _words(r"values?|data|results?|only|the|this|an?|is|was|by|with|using|from|or|and|version|v|us|epa")


def _is_empty(text: str) -> bool:
    return not any(map(str.isalpha, _FILLER.sub("", text)))


def without_claim(text: str) -> str:
    """Return the text less its words of provenance, so that `solubility (mg/L, calc.)` is `solubility (mg/L)`."""
    text = text[:LONGEST]
    for words in (_PREDICTED, _TOPIC, _ALONE, _MEASURED):
        text = words.sub("\0", text)
    text = re.sub(r"[ ,;/_-]*\0(?:[ -]?v?\d[\d.]*)?\.?[,;]?", " ", text)
    return " ".join(re.sub(r"[(\[]\s*[)\]]|\s+(?=[)\]])|(?<=[(\[])\s+", "", text).split())


def is_bare_claim(text: str) -> bool:
    """Return whether the text is a claim and nothing else, as `(calc.)` and `Experimental values` are."""
    return not _is_empty(text[:LONGEST]) and _is_empty(without_claim(text))


def mentions_prediction(text: str) -> bool:
    """Return whether a header or a method speaks of a prediction at all, whatever else it says."""
    text = _ASIDE.sub(" ", text[:LONGEST])
    return bool(_PREDICTED.search(text) or _TOPIC.search(text) or (_ALONE.search(text) and is_bare_claim(text)))


@lru_cache(maxsize=1024)
def method_claim(text: str) -> Claim:
    """Return the claim of a header, a unit or a method. A value calculated from measured ones is measured."""
    text = _DERIVED.sub("measured", _ASIDE.sub(" ", text[:LONGEST]))
    if mentions_prediction(text):
        return Claim.UNCLEAR if _MEASURED.search(text) else Claim.PREDICTED
    return Claim.MEASURED if _MEASURED.search(text) else Claim.NONE


def title_claim(text: str) -> Claim:
    """Return the claim of a title or a label. `Data for a QSAR study` makes none, but `QSAR` does."""
    text = _ASIDE.sub(" ", text[:LONGEST])
    if _PREDICTED.search(text) or is_bare_claim(text):
        return method_claim(text)
    return Claim.MEASURED if _MEASURED.search(text) else Claim.NONE


def remark_claim(text: str) -> Claim:
    """Return the claim of free text, which its opening words decide. A prediction that comes later is unclear."""
    claim = title_claim(text)
    if claim in (Claim.NONE, Claim.MEASURED) or is_bare_claim(text):
        return claim
    text = _ASIDE.sub(" ", text[:LONGEST])
    for words, opening in ((_MEASURED, Claim.MEASURED), (_PREDICTED, claim), (_TOPIC, claim)):
        if (found := words.search(text)) and _is_empty(text[: found.start()]):
            return opening
    return Claim.UNCLEAR


def citation_claim(text: str) -> Claim:
    """Return the claim of a source, such as `KOWWIN v1.68` or `estimated by Li`. A paper's title makes none."""
    opening = _PREDICTED.match(text)
    if opening and re.match(r"\.? (?:by|with|using) |\.?,? \(?(?:in )?this ", text[opening.end() :]):
        return method_claim(text)
    return method_claim(text) if _PREDICTED.search(text[:LONGEST]) and is_bare_claim(text) else Claim.NONE


def footnote_claim(text: str) -> Claim:
    """Return the claim of a footnote about the whole table, such as `All values were estimated with KOWWIN`."""
    return title_claim(text) if _WHOLE_TABLE.match(text[:LONGEST]) else Claim.NONE


def derivation_claim(text: str) -> Claim:
    """Return the claim of a derivation, which is a calculation by nature. Only a program's name makes one."""
    return method_claim(text) if _PROGRAM.search(text[:LONGEST]) else Claim.NONE
