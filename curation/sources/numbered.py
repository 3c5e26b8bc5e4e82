"""Finds the compounds of a source that gives CAS numbers and no structures."""

from collections.abc import Mapping

from curation.chemistry import catalogue, opsin
from curation.chemistry.cas import normalise_cas
from curation.chemistry.names import common
from curation.domain.entries import CompoundEntry, Refused
from curation.domain.names import ON_RECORD
from curation.models import Solute

NO_STRUCTURE = Refused("No structure is known for the CAS number.")
MIXTURE = Refused("The CAS number is that of a mixture or a polymer.")


def compounds_by_cas(names: Mapping[str, str]) -> dict[str, CompoundEntry]:
    """By CAS number: the solute on record, or else our own list's structure, the package's, or OPSIN's of the name.

    `names` gives each number's name in the source, which may be empty.
    """
    known = catalogue.by_cas()
    compounds = {
        cas: CompoundEntry(
            known[cas].smiles, name or known[cas].name, normalise_cas(cas) or "", looked_up_in=catalogue.NAME
        )
        for cas, name in names.items()
        if cas in known
    }
    compounds |= {
        each.cas: CompoundEntry(each.smiles, names[each.cas] or each.name, each.cas, looked_up_in=common.NAME)
        for each in common.common_names()
        if each.smiles and each.cas in names
    }
    for cas, smiles, other_id in Solute.objects.approved().order_by("-pk").values_list("cas", "smiles", "other_id"):
        if cas in names:
            compounds[cas] = CompoundEntry(smiles, "", cas, other_id, looked_up_in=ON_RECORD)
    undrawn = {cas: name for cas, name in names.items() if name and cas not in compounds}
    parsed = opsin.parse_names(undrawn.values())
    return compounds | {
        cas: CompoundEntry(parsed[name], name, normalise_cas(cas) or "", looked_up_in=opsin.NAME)
        for cas, name in undrawn.items()
        if name in parsed
    }
