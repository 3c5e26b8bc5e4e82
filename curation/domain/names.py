"""Which solute on record a name, a CAS number or an InChIKey means. Files and questions are read by this one rule."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from curation.chemistry.identifiers import NotOneCompound
from curation.chemistry.inchikeys import skeleton
from curation.chemistry.isomers import contradict, hides_diastereomers
from curation.chemistry.names.lookup import offer
from curation.chemistry.names.not_compounds import names_a_mixture
from curation.chemistry.names.spelling import name_key
from curation.chemistry.structures import Structure, StructureError

COLUMNS = ("id", "name", "synonyms", "cas", "other_id", "smiles", "inchikey", "form", "is_salt", "verification")
ON_RECORD = "partdb"
"""Where a structure was looked up, if it is that of a solute on record."""
MISMATCH = "mismatch"
_TRUSTED = ("confirmed", "manually verified")


class NameIndex:
    def __init__(self, solutes: Mapping[str, Sequence], liquids: Iterable[tuple[int, str]]) -> None:
        """`solutes` gives each of COLUMNS. `liquids` gives a dry solvent's compound id, and its names on lines."""
        self._solutes, self._liquids = solutes, liquids

    def known(self, text: str) -> Structure | None:
        """Return the structure that a CAS number, an InChIKey or a casefolded name means on record.

        Raises StructureError if it means several compounds.
        """
        if rows := self.by_inchikey.get(text):
            found = self.structure(rows[0])
            return Structure(found.smiles, found.inchikey, found.form, found.is_salt, looked_up_in=ON_RECORD)
        rows = self._by_name.get(text) or (self._by_key.get(name_key(text)) if not text[-1:].isdigit() else None)
        return self._the_one(text, rows) if rows else None

    def structure(self, row: int) -> Structure:
        column = self._solutes
        smiles, inchikey, form, is_salt = (column[name][row] for name in ("smiles", "inchikey", "form", "is_salt"))
        name, cas, record = (column[name][row] for name in ("name", "cas", "id"))
        return Structure(smiles, inchikey, form, is_salt, (), ON_RECORD, name, cas, record)

    def _the_one(self, text: str, rows: list[int]) -> Structure:
        """Among rivals, the verified count alone, and then the numbered. Of twins, the best identified answers."""
        verification = self._solutes["verification"]
        rivals = [self.structure(row) for row in rows]
        if _are_several(rivals):
            rivals = [each for row, each in zip(rows, rivals, strict=True) if verification[row] in _TRUSTED] or rivals
        if _are_several(rivals):
            rivals = [each for each in rivals if each.cas] or rivals
        if _are_several(rivals):
            choices = offer((each.name, each.cas if each.cas != text and each.cas else each.smiles) for each in rivals)
            raise StructureError(f"The records give “{text}” several structures: {choices}. Give one of these.")
        if len(rivals) == 1 and names_a_mixture(rivals[0].name):
            raise NotOneCompound(f"{text} is on record as “{rivals[0].name}”, which is no single compound. Name one.")
        if len(rivals) == 1:
            return rivals[0]
        return min(rivals, key=lambda each: (each.is_salt, not each.cas, hides_diastereomers(each.smiles)))

    @cached_property
    def row_of_id(self) -> dict[int, int]:
        return {key: row for row, key in enumerate(self._solutes["id"])}

    @cached_property
    def by_inchikey(self) -> dict[str, list[int]]:
        return _rows_by(enumerate(self._solutes["inchikey"]))

    @cached_property
    def by_skeleton(self) -> dict[str, list[int]]:
        return _rows_by(enumerate(map(skeleton, self._solutes["inchikey"])))

    @cached_property
    def by_form(self) -> dict[str, list[int]]:
        return _rows_by(enumerate(self._solutes["form"]))

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        numbers = _rows_by((row, cas) for row, cas in enumerate(self._solutes["cas"]))
        others = _rows_by((row, other.casefold()) for row, other in enumerate(self._solutes["other_id"]))
        return {**others, **self._names(str.casefold), **numbers}

    @cached_property
    def _by_key(self) -> dict[str, list[int]]:
        return self._names(name_key)

    def _names(self, key: Callable[[str], str]) -> dict[str, list[int]]:
        """A record's own name outranks a solvent's, and that a synonym.

        A name finds no record that has nothing else to identify it, and whose structure is not what the name says.
        """
        column = self._solutes
        believed = [row for row, cas in enumerate(column["cas"]) if cas or column["verification"][row] != MISMATCH]
        synonyms = ((row, key(name.strip())) for row in believed for name in column["synonyms"][row].splitlines())
        solvents = {
            key(name.strip()): [self.row_of_id[compound]]
            for compound, names in self._liquids
            if compound in self.row_of_id
            for name in filter(str.strip, names.splitlines())
        }
        return {**_rows_by(synonyms), **solvents, **_rows_by((row, key(column["name"][row])) for row in believed)}


def _are_several(rivals: Sequence[Structure]) -> bool:
    """Isomers that are drawn alike are told apart by their CAS numbers."""
    return any(
        contradict(one, other)
        or (one.cas and other.cas and one.cas != other.cas and one.inchikey == other.inchikey and _is_vague(one))
        for place, one in enumerate(rivals[:20])
        for other in rivals[place + 1 : 20]
    )


def _is_vague(structure: Structure) -> bool:
    return hides_diastereomers(structure.smiles)


def _rows_by(labelled: Iterable[tuple[int, str]]) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, label in labelled:
        rows[label].append(row)
    rows.pop("", None)
    return dict(rows)
