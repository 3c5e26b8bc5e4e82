"""Matches what users type to the solutes on record."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import pandas as pd

from curation.chemistry.identifiers import identify_all
from curation.chemistry.inchikeys import drawn_flat
from curation.chemistry.structures import Structure, StructureError, standardise
from curation.domain.names import NameIndex
from curation.domain.records import Records


@dataclass(frozen=True)
class Compound:
    """A structure that was asked about, and the solute records that speak for it."""

    structure: Structure
    tiers: tuple[tuple[int, ...], ...] = ()
    """Solute ids, best first: the record that was named, those with this InChIKey, then those drawn flat.

    For a salt they are its neutral parent's."""
    name: str = ""
    notes: tuple[str, ...] = ()

    @property
    def form(self) -> str:
        return self.structure.form

    @property
    def record_id(self) -> int | None:
        return self.tiers[0][0] if self.tiers else None


@dataclass(frozen=True)
class _Named(Structure):
    """The structure of a record that was asked for by its name or CAS number."""

    row: int = 0


class _ColumnLists(dict[str, list]):
    """A table's columns as lists, each made when it is first used."""

    def __init__(self, table: pd.DataFrame) -> None:
        self._table = table

    def __missing__(self, name: str) -> list:
        return self.setdefault(name, self._table[name].tolist())


class SoluteIndex:
    def __init__(self, records: Records) -> None:
        self._columns, self._ids = _ColumnLists(records["solutes"]), records["solutes"].id.to_numpy()
        solvents = records["solvents"]
        dry = solvents[(solvents.compound_id > 0) & ~solvents.wet]
        self._names = NameIndex(self._columns, list(zip(dry.compound_id, dry.name + "\n" + dry.synonyms, strict=True)))

    def find_all(self, texts: Iterable[str]) -> list[Compound | StructureError]:
        found = identify_all(texts, self._known)
        return [each if isinstance(each, StructureError) else self.match(each) for each in found]

    def of_record(self, solute_id: int) -> Compound:
        return self.match(self._structure(self._names.row_of_id[solute_id]))

    def with_form(self, form: str) -> list[int]:
        """The ids of the neutral solutes that have this modelling form."""
        return [int(self._ids[row]) for row in self._names.by_form.get(form, ()) if not self._columns["is_salt"][row]]

    def match(self, structure: Structure) -> Compound:
        key = standardise(structure.form).inchikey if structure.is_salt else structure.inchikey
        same, flat = (self._names.by_inchikey.get(each or "", []) for each in (key, drawn_flat(key, structure.smiles)))
        if not same and not flat:
            return Compound(structure, notes=structure.notes)

        names, cas, notes = self._columns["name"], self._columns["cas"], list(structure.notes)
        named = [structure.row] if isinstance(structure, _Named) and not structure.is_salt else []
        if named:
            # Under one InChIKey, another CAS number is another isomer, and its values are not this one's.
            same, flat = ([row for row in rows if cas[row] in ("", cas[named[0]])] for rows in (same, flat))
        tiers = [rows for rows in (named, same, flat) if rows]
        if len({cas[row] for row in tiers[0]} - {""}) > 1:
            listed = "; ".join(f"{names[row]} {cas[row]}".strip() for row in tiers[0][:4])
            notes.append(f"Several records have this structure ({listed}), and their values are pooled.")
        if flat:
            notes.append("A record drawn without stereo matches, and stands in where this isomer has no value.")
        if self._columns["verification"][tiers[0][0]] == "mismatch":
            notes.append("Another source gives this record a different structure, and a curator has yet to decide.")
        ids = tuple(tuple(int(self._ids[row]) for row in rows) for rows in tiers)
        return Compound(structure, ids, names[tiers[0][0]], tuple(notes))

    def _known(self, text: str) -> Structure | None:
        if rows := self._names.by_inchikey.get(text):
            named = self._structure(rows[0])
            return Structure(named.smiles, named.inchikey, named.form, named.is_salt, named.notes)
        row = self._names.row_named(text)
        return None if row is None else self._structure(row)

    def _structure(self, row: int) -> _Named:
        smiles, key, form, is_salt = (self._columns[name][row] for name in ("smiles", "inchikey", "form", "is_salt"))
        named = _Named(smiles, key, form, is_salt, row=row)
        return replace(named, notes=standardise(smiles).notes) if is_salt or "[" in smiles else named
