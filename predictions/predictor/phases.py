"""Matches what users type for a solvent to a phase."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from curation.chemistry.structures import StructureError, standardise, standardise_ion
from predictions.lfer.cycles import AIR, WATER, System, phase_key
from predictions.lfer.equations import Equation
from predictions.predictor.predicted import PredictionError
from predictions.predictor.solutes import Compound, SoluteIndex
from predictions.snapshots.records import Records


@dataclass(frozen=True)
class Phase:
    key: str
    name: str
    kind: str
    """As on a solvent record, or "equation" for one asked for by its name or entered by the user."""
    wet: bool = False
    record_id: int | None = None
    compound: Compound | None = None
    """Of a pure liquid."""
    state: str = ""
    per_kilogram: bool = False
    wetness_named: bool = False
    """Whether the user wrote "wet" or "dry" before the name."""
    system: System | None = None
    """The one equation that defines a phase of kind "equation"."""

    @property
    def can_be_wet(self) -> bool:
        return self.kind in ("liquid", "ionic liquid", "mixture") and self.key != WATER

    @property
    def label(self) -> str:
        """The name, always with "wet" or "dry" for a liquid."""
        return f"{'wet' if self.wet else 'dry'} {self.name}" if self.can_be_wet else self.name


def entered_phase(equation: Equation, against: Phase, name: str) -> Phase:
    """The phase that a user's own equation for log K(phase/against) describes."""
    key = f"equation {name}"
    return Phase(key, name, "equation", system=System(key, against.key, equation, name=name))


def liquid_phase(compound: Compound) -> Phase:
    return Phase(compound.form, compound.name or compound.structure.smiles, "liquid", compound=compound)


class PhaseIndex:
    def __init__(self, records: Records, solutes: SoluteIndex, systems: Sequence[System]) -> None:
        self._solutes = solutes
        self.on_record: dict[int, Phase] = {}
        self._by_name: dict[str, Phase] = {}
        self._by_ions: dict[frozenset[str], Phase] = {}
        self._by_key = {AIR: Phase(AIR, "air", "air")}
        # Dry phases come last, so that a name which both have means the dry one.
        for row in records.phases.sort_values(["wet", "id"], ascending=False).itertuples():
            compound = solutes.of_record(row.compound_id) if row.compound_id else None
            phase = Phase(row.key, row.name, row.kind, row.wet, row.Index, compound, row.state, row.per_kilogram)
            self.on_record[row.Index] = self._by_key[phase.key] = phase
            self._by_name |= {name.strip().casefold(): phase for name in row.synonyms.splitlines() if name.strip()}
            if row.cation:
                self._by_ions[frozenset((row.cation, row.anion))] = phase
        self._by_key.setdefault(WATER, replace(liquid_phase(Compound(standardise(WATER))), name="water"))
        self._by_name |= {phase.name.casefold(): phase for phase in (*self.on_record.values(), self.air, self.water)}
        for system in systems:
            if system.name and system.name.casefold() not in self._by_name:
                self._by_name[system.name.casefold()] = self._named(system)

    @property
    def air(self) -> Phase:
        return self._by_key[AIR]

    @property
    def water(self) -> Phase:
        return self._by_key[WATER]

    def with_key(self, key: str) -> Phase | None:
        return self._by_key.get(key)

    def twin(self, phase: Phase, wet: bool) -> Phase:
        """The same liquid, wet or dry."""
        if phase.wet == wet:
            return phase
        key = phase_key(phase.kind, phase.name, phase.compound.form if phase.compound else "", wet)
        return self._by_key.get(key) or replace(phase, key=key, wet=wet, record_id=None)

    def find_all(self, texts: Sequence[str]) -> list[Phase | PredictionError]:
        """The phase of each name, CAS number or SMILES. A name may begin with "wet" or "dry"."""
        parts = [self._split(" ".join(text.split()) if "\n" not in text.strip() else text) for text in texts]
        unknown = list({name: None for name, _ in parts if self._by_record(name) is None})
        compounds = dict(zip(unknown, self._solutes.find_all(unknown), strict=True))
        found: list[Phase | PredictionError] = []
        for name, wet in parts:
            try:
                found.append(self._with_wetness(self._by_record(name) or self._liquid(compounds[name]), wet))
            except PredictionError as error:
                found.append(error)
        return found

    def _split(self, text: str) -> tuple[str, bool | None]:
        word, _, rest = text.partition(" ")
        named = self._by_name.get(text.casefold())
        if word.casefold() in ("wet", "dry") and rest and not (named and not named.can_be_wet):
            return (text if named else rest), word.casefold() == "wet"
        return text, None

    def _by_record(self, text: str) -> Phase | None:
        if "." in text and "+" in text and text.casefold() not in self._by_name:
            with suppress(StructureError):
                return self._by_ions.get(frozenset(map(standardise_ion, set(text.split(".")))))
        return self._by_name.get(text.casefold())

    def _liquid(self, compound: Compound | StructureError) -> Phase:
        if isinstance(compound, StructureError):
            raise PredictionError(f"Solvent: {compound}")
        if compound.structure.is_salt:
            raise PredictionError("The solvent is a salt, and no ionic liquid on record has these ions.")
        return self._by_key.get(compound.form) or liquid_phase(compound)

    def _with_wetness(self, phase: Phase, wet: bool | None) -> Phase:
        if wet is None:
            return phase
        if not phase.can_be_wet:
            raise PredictionError(f"Only an organic liquid is wet or dry, and {phase.name} is none.")
        return replace(self.twin(phase, wet), wetness_named=True)

    def _named(self, system: System) -> Phase:
        key = f"equation {system.name}"
        subject = self._by_key[system.solvent]
        return Phase(
            key,
            system.name,
            "equation",
            subject.wet,
            per_kilogram=subject.per_kilogram,
            system=replace(system, solvent=key),
        )
