"""Matches what users type to the solutes on record."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from curation.chemistry.identifiers import identify_all
from curation.chemistry.structures import Structure, StructureError, standardise
from predictions.snapshots.records import Records

_FLAT = "UHFFFAOYSA"
_ISOTOPE = re.compile(r"\[\d")
_TRUSTED = ("confirmed", "manually verified")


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


class SoluteIndex:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._table = records["solutes"]
        self._ids = self._table.id.to_numpy()

    def find_all(self, texts: Iterable[str]) -> list[Compound | StructureError]:
        found = identify_all(texts, self._known)
        return [each if isinstance(each, StructureError) else self.match(each) for each in found]

    def of_record(self, solute_id: int) -> Compound:
        return self.match(self._structure(self._row_of_id[solute_id]))

    def with_form(self, form: str) -> list[int]:
        """The ids of the neutral solutes that have this modelling form."""
        return [int(self._ids[row]) for row in self._by_form.get(form, ()) if not self._column("is_salt")[row]]

    def match(self, structure: Structure) -> Compound:
        key = standardise(structure.form).inchikey if structure.is_salt else structure.inchikey
        same, flat = self._by_key.get(key, []), []
        if key[15:25] != _FLAT and not _ISOTOPE.search(structure.smiles):
            flat = self._by_key.get(f"{key[:15]}{_FLAT}{key[25:]}", [])
        if not same and not flat:
            return Compound(structure, notes=structure.notes)

        names, cas, notes = self._column("name"), self._column("cas"), list(structure.notes)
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
        if self._column("verification")[tiers[0][0]] == "mismatch":
            notes.append("Another source gives this record a different structure, and a curator has yet to decide.")
        ids = tuple(tuple(int(self._ids[row]) for row in rows) for rows in tiers)
        return Compound(structure, ids, names[tiers[0][0]], tuple(notes))

    def _known(self, text: str) -> Structure | None:
        if rows := self._by_key.get(text):
            named = self._structure(rows[0])
            return Structure(named.smiles, named.inchikey, named.form, named.is_salt, named.notes)
        rows = self._by_name.get(text, [])
        if not rows:
            return None
        forms = self._column("form")
        if len({forms[row] for row in rows}) > 1:
            rows = [row for row in rows if self._column("verification")[row] in _TRUSTED] or rows
        if len({forms[row] for row in rows}) > 1:
            choices = ", ".join(dict.fromkeys(self._column("smiles")[row] for row in rows[:5]))
            raise StructureError(f"The records give “{text}” several structures: {choices}. Give a SMILES.")
        return self._structure(rows[0])

    def _structure(self, row: int) -> _Named:
        smiles, key, form, is_salt = (self._column(name)[row] for name in ("smiles", "inchikey", "form", "is_salt"))
        named = _Named(smiles, key, form, is_salt, row=row)
        return replace(named, notes=standardise(smiles).notes) if is_salt or "[" in smiles else named

    def _column(self, name: str) -> list:
        if name not in self._columns:
            self._columns[name] = self._table[name].tolist()
        return self._columns[name]

    @cached_property
    def _columns(self) -> dict[str, list]:
        return {}

    @cached_property
    def _row_of_id(self) -> dict[int, int]:
        return {key: row for row, key in enumerate(self._ids.tolist())}

    @cached_property
    def _by_key(self) -> dict[str, list[int]]:
        return _rows_by(self._column("inchikey"))

    @cached_property
    def _by_form(self) -> dict[str, list[int]]:
        return _rows_by(self._column("form"))

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        """By CAS number and casefolded name. A record's own name outranks a solvent's, and that a synonym."""
        synonyms: dict[str, list[int]] = defaultdict(list)
        for row, lines in enumerate(self._column("synonyms")):
            for name in lines.splitlines():
                synonyms[name.strip().casefold()].append(row)
        phases = self._records["solvents"]
        phases = phases[(phases.compound_id > 0) & ~phases.wet]
        solvents = {
            name.strip().casefold(): [self._row_of_id[compound]]
            for compound, names in zip(phases.compound_id, phases.name + "\n" + phases.synonyms, strict=True)
            for name in names.splitlines()
        }
        names = _rows_by([name.casefold() for name in self._column("name")])
        return {**synonyms, **solvents, **names, **_rows_by(self._column("cas")), "": []}


def _rows_by(labels: Sequence[str]) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = {}
    for row, label in enumerate(labels):
        rows.setdefault(label, []).append(row)
    return rows
