"""Names that stand for no single compound. Catalogues and sources give many of them one structure all the same."""

import re

from curation.chemistry.names import common
from curation.chemistry.names.spelling import plain

_POLYMER = "a polymer"
_MIXTURE = "a mixture"
_ISOMERS = "a mixture of isomers"
_CLASS = "a class of compounds"
_TRADE_NAME = "the trade name of a mixture or a polymer"
_ION = "an ion, which comes with various counter-ions"

_WHOLE_NAMES = {
    _POLYMER: """
        pdms|peg[ -]?\\d*|ppg[ -]?\\d*|pvc|pvp|pvoh|pva|ptfe|etfe|pmma|pvdf|[hl]dpe|lldpe|silicones?|dimethicone|
        simethicone|macrogol.*|povidone|paraformaldehyde|chitin|chitosan|lignin|glycogen|dextr(?:an|in)s?|amylose|
        amylopectin|inulin|pectin|agar(?:ose)?|gelatine?|casein|collagen|keratin|heparin|latex|dna|rna|
        mancozeb|maneb|zineb
    """,
    _MIXTURE: """
        gasoline|petrol|benzine?|kerosene|kerosine|(?:bio)?diesel(?: fuel)?|(?:jet )?fuel|ligroine?|turpentine|creosote|
        asphalt|bitumen|pitch|rosin|lanolin|tallow|lard|lecithin|vinegar|formalin|bleach|brine|sea ?water|smoke|soot|
        natural gas|lpg|btex|toxaphene|camphechlor|pyrethrum|benzalkonium(?: chloride)?|(?:humic|fulvic|tannic) acid|
        (?:denatured|rubbing) alcohol|paraffin|petrolatum|soil|sediment|blood|milk|soap
    """,
    _ISOMERS: """
        hch|bhc|(?:benzene hexachloride|hexachlorocyclohexane)|xylene|xylol|cresol|cresylic acid|xylenol|xylidine|
        toluidine|picoline|lutidine|collidine|nonyl ?phenol|octyl ?phenol|dodecyl ?phenol|tricresyl phosphate|
        (?:di|tri|tetra)(?:chloro|bromo|methyl)benzene|(?:di|tri|tetra)chloro(?:ethane|propane|phenol)|
        dichloro(?:ethene|ethylene|propene)|(?:chloro|nitro|amino)(?:phenol|toluene|aniline)|dinitro(?:toluene|phenol)|
        (?:di)?(?:methyl|chloro)naphthalene|naphthol|divinylbenzene|terphenyl|toluene diisocyanate|tdi|
        (?:penta|octa)-?bde|dinp|didp|diiso(?:nonyl|decyl|octyl) phthalate|
        (?:di|tri|tetra|penta|hexa|hepta|octa)(?:chloro|bromo)(?:biphenyl|diphenyl ether)|
        (?:tri|tetra|penta|hexa|hepta)chloronaphthalene|
        (?:pent|hex|hept|oct|non|but)[ae]nes|(?:xylen|toluidin)es|(?:cres|xylen|nonylphen)ols
    """,
    _CLASS: """
        fats?|lipids?|proteins?|peptides?|sugars?|carbohydrates?|starch|oil|wax|salt|
        (?:amino |fatty |carboxylic )?acids?|
        (?:alcohol|alkane|alkene|alkyne|aldehyde|ketone|ester|ether|amine|amide|imide|nitrile|thiol|glycol)s?|
        (?:arene|olefin)s?|
        (?:sulfoxide|sulfone|sulfonamide|peroxide|epoxide|oxime|lactone|lactam|quinone|steroid|sterol|terpene)s?|
        (?:phthalate|paraben|siloxane|dioxin|pyrethroid|pyrethrin|carbamate|organophosphate|triglyceride|bisphenol)s?|
        (?:phenol|furan|aniline|triazine|chlorophenol|chlorobenzene|hydrocarbon|surfactant|pesticide|phospholipid)s|
        triazine|triazole|(?:pcb|pbde|pbb|pah|pcdd|pcdf|pcn|pfca|pfsa|ftoh|voc|pop|cfc|hfc|hcfc|thm|[sml]ccp)'?s?|pfas|
        nitrosamines?|aflatoxins?|microcystins?|o?estrogens?|penicillins?|barbiturates?|vitamins?(?: [bdk])?|freon|halon
    """,
    _ION: "tbt|tpt|(?:tri|di)(?:butyl|phenyl)tin|methyl ?mercury|mehg",
}
_WORDS = {
    _POLYMER: """
        (?:co|homo|ter)?polymers?|oligomers?|
        poly(?!oxin|myxin|thiazide|datin|godial|chlor|brom|fluor|cyclic|ol\\b)[a-z(\\[ -].*|
        (?:\\w*cellulose|starch|resin|rubber|nylon|gum)|ethoxylate[ds]?|propoxylate[ds]?
    """,
    _MIXTURE: """
        mixt(?:ure)?s?|mixed|isomers|technical|branched|crude|extracts?|petroleum|naphthas?|paraffins|distillates?|
        reaction (?:mass|products?)|(?:mineral|white|methylated) spirits?|oils?(?! (?:red|blue|yellow|orange|of))|
        wax|tar|stoddard solvent
    """,
    _TRADE_NAME: """
        aroclor|clophen|kanechlor|halowax|firemaster|triton|tween|span \\d+|brij|tergitol|igepal|pluronic|cremophor|
        nonidet|nonoxynol|octoxynol|teflon|carbowax|isopar|dowtherm|vaseline|roundup|agent orange
    """,
    _CLASS: "poly(?:chlorinated|brominated|fluorinated|cyclic)",
}
_NUMBERS = {
    "xylenes, cresols and xylenols": "1330-20-7 1319-77-3 1300-71-6",
    "alkylphenols": "25154-52-3 84852-15-3 27193-28-8 27193-86-8",
    "other aromatics": "25321-22-6 12002-48-1 25321-14-6 1321-94-4 1321-74-0 26140-60-3 26471-62-5 1330-78-5",
    "PCBs and Aroclors": "1336-36-3 12674-11-2 11104-28-2 11141-16-5 53469-21-9 12672-29-6 11097-69-1 11096-82-5",
    "technical HCH, PBDEs and chlorinated paraffins": "608-73-1 32534-81-9 32536-52-0 85535-84-8 85535-85-9",
    "DINP and DIDP": "28553-12-0 68515-48-0 26761-40-0 68515-49-1",
}
MIXTURE_NUMBERS = frozenset(number for numbers in _NUMBERS.values() for number in numbers.split())
"""The CAS numbers of common mixtures of isomers and congeners. Nothing in such a number says what it is."""


def _compiled(patterns: dict[str, str]) -> dict[str, re.Pattern[str]]:
    joined = {kind: "".join(line.strip() for line in text.splitlines()) for kind, text in patterns.items()}
    return {kind: re.compile(rf"\b(?:{text})(?!\w)") for kind, text in joined.items()}


_WHOLE, _WITHIN = _compiled(_WHOLE_NAMES), _compiled(_WORDS)


def what_it_is_instead(name: str) -> str:
    """Return what the name stands for, such as "a polymer". It is empty unless that is known to be no one compound."""
    text = plain(name)
    found = [kind for kind, pattern in _WHOLE.items() if pattern.fullmatch(text)]
    return next(iter(found or [kind for kind, pattern in _WITHIN.items() if pattern.search(text)]), "")


def names_a_mixture(name: str) -> bool:
    """Return whether a record of this name is of no one compound. A trade name may be only a catalogue's slip."""
    return what_it_is_instead(name) not in ("", _TRADE_NAME) and not common.meanings(name)


def is_number_of_a_mixture(cas: str) -> bool:
    """CAS gave one block of numbers to natural mixtures and polymers, and another to petroleum streams."""
    serial = int(cas.partition("-")[0])
    return 8000 <= serial < 9100 or serial in (64741, 64742) or cas in MIXTURE_NUMBERS
