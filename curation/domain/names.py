"""Which solute on record a name, a CAS number or an InChIKey means. Files and questions are read by this one rule."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from curation.chemistry.parsing import StructureError

COLUMNS = ("id", "name", "synonyms", "cas", "smiles", "inchikey", "form", "is_salt", "verification")
_TRUSTED = ("confirmed", "manually verified")


class NameIndex:
    def __init__(self, solutes: Mapping[str, Sequence], liquids: Iterable[tuple[int, str]]) -> None:
        """`solutes` gives each of COLUMNS. `liquids` gives a dry solvent's compound id, and its names on lines."""
        self._solutes, self._liquids = solutes, liquids

    def row_named(self, text: str) -> int | None:
        """The row that a CAS number or a casefolded name means. Raises StructureError if it means several structures.

        Among rivals, those whose structure is verified count alone.
        """
        rows, forms = self._by_name.get(text, []), self._solutes["form"]
        if len({forms[row] for row in rows}) > 1:
            rows = [row for row in rows if self._solutes["verification"][row] in _TRUSTED] or rows
        if len({forms[row] for row in rows}) > 1:
            choices = ", ".join(dict.fromkeys(self._solutes["smiles"][row] for row in rows[:5]))
            raise StructureError(f"The records give “{text}” several structures: {choices}. Give a SMILES.")
        return rows[0] if rows else None

    @cached_property
    def row_of_id(self) -> dict[int, int]:
        return {key: row for row, key in enumerate(self._solutes["id"])}

    @cached_property
    def by_inchikey(self) -> dict[str, list[int]]:
        return _rows_by(self._solutes["inchikey"])

    @cached_property
    def by_form(self) -> dict[str, list[int]]:
        return _rows_by(self._solutes["form"])

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        """A record's own name outranks a solvent's, and that a synonym."""
        synonyms: dict[str, list[int]] = {}
        for row, lines in enumerate(self._solutes["synonyms"]):
            for name in lines.splitlines():
                synonyms.setdefault(name.strip().casefold(), []).append(row)
        solvents = {
            name.strip().casefold(): [self.row_of_id[compound]]
            for compound, names in self._liquids
            if compound in self.row_of_id
            for name in names.splitlines()
        }
        names = _rows_by([name.casefold() for name in self._solutes["name"]])
        return {**synonyms, **solvents, **names, **_rows_by(self._solutes["cas"]), "": []}


def _rows_by(labels: Sequence[str]) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = {}
    for row, label in enumerate(labels):
        rows.setdefault(label, []).append(row)
    return rows
