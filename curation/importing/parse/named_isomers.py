"""Tells apart a published source's isomers that it draws flat and gives no number, by their names."""

from contextlib import suppress
from dataclasses import replace

from curation.chemistry.inchikeys import Identifiers
from curation.chemistry.isomers import hides_diastereomers
from curation.chemistry.structures import StructureError, standardise
from curation.domain.entries import CompoundEntry, Contents, MeasurementEntry, Row
from curation.importing.parse.resolve_names import Names
from curation.tables import ReadError


def with_named_isomers(contents: Contents) -> Contents:
    """Return the contents with the stereo or the CAS number that each such name stands for, as a file's row gets."""
    names, structures = Names(user_id=None), dict(contents.structures)
    vague = {}
    for compound in dict.fromkeys(row.entry.solute for row in contents.rows if isinstance(row.entry, MeasurementEntry)):
        if compound.name and not (compound.cas or compound.other_id):
            with suppress(StructureError):
                structures[compound.entered] = structure = standardise(compound.entered)
                if hides_diastereomers(structure.smiles):
                    vague[compound] = Identifiers(compound.entered, name=compound.name.partition("; ")[0])
    if not vague:
        return replace(contents, structures=structures)
    names.identify(vague.values())
    definite: dict[CompoundEntry, CompoundEntry] = {}
    for compound, identifiers in vague.items():
        with suppress(ReadError):
            definite[compound] = names.compound(identifiers, name=compound.name)

    def completed(row: Row) -> Row:
        if not isinstance(row.entry, MeasurementEntry) or row.entry.solute not in definite:
            return row
        return replace(row, entry=replace(row.entry, solute=definite[row.entry.solute]))

    return replace(contents, rows=list(map(completed, contents.rows)), structures=structures | names.structures)
