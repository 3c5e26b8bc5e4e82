"""Matches what users type for a solvent to a phase."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from curation.chemistry.structures import StructureError, standardise, standardise_ion
from curation.domain.phases import AIR, WATER, NamedPhase, PhaseNames, can_be_wet, looks_like_ions, phase_key
from curation.domain.records import Records
from predictions.predictor.predicted import PredictionError
from predictions.predictor.solutes import Compound, SoluteIndex
from predictions.science.lfer.cycles import System
from predictions.science.lfer.equations import Equation

Spellings = tuple[str, ...]
"""Every way in which a row and the options name one phase, the best first."""


@dataclass(frozen=True)
class Phase:
    key: str
    name: str
    kind: str
    """As on a solvent record, or "equation" for one asked for by its name or entered by the user."""
    wet: bool = False
    record_id: int | None = None
    compound: Compound | None = None
    """The compound of a pure liquid."""
    state: str = ""
    per_kilogram: bool = False
    wetness_named: bool = False
    """Whether the user wrote "wet" or "dry" before the name."""
    system: System | None = None
    """The one equation that defines a phase of kind "equation"."""

    @property
    def can_be_wet(self) -> bool:
        return can_be_wet(self.kind, self.key)

    @property
    def label(self) -> str:
        """The name, always with "wet" or "dry" for a liquid."""
        return f"{'wet' if self.wet else 'dry'} {self.name}" if self.can_be_wet else self.name

    @property
    def understood(self) -> str:
        """What the input was taken for: the label, and a pure liquid's structure if it has a name beside that."""
        smiles = self.compound.structure.smiles if self.compound and self.can_be_wet else self.name
        return self.label + f" ({smiles})" * (smiles != self.name)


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
        self._by_ions: dict[frozenset[str], Phase] = {}
        self._by_key = {AIR: Phase(AIR, "air", "air")}
        # Dry phases come last, so that a key or ions which both have means the dry one.
        for row in records.phases.sort_values(["wet", "id"], ascending=False).itertuples():
            compound = solutes.of_record(row.compound_id) if row.compound_id else None
            phase = Phase(row.key, row.name, row.kind, row.wet, row.Index, compound, row.state, row.per_kilogram)
            self.on_record[row.Index] = self._by_key[phase.key] = phase
            if row.cation:
                self._by_ions[frozenset((row.cation, row.anion))] = phase
        self._by_key.setdefault(WATER, replace(liquid_phase(Compound(standardise(WATER))), name="water"))
        self._names = PhaseNames(
            NamedPhase(phase, phase.name, synonyms, phase.wet, phase.can_be_wet)
            for key, synonyms in records.phases.synonyms.sort_index().items()
            for phase in [self.on_record[key]]
        )
        for phase in (self.air, self.water):
            self._names.add(NamedPhase(phase, phase.name))
        for system in systems:
            if system.name and system.name not in self._names:
                self._names.add(NamedPhase(self._named(system), system.name))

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
        parts = [
            self._names.split_wetness(" ".join(text.split()) if "\n" not in text.strip() else text) for text in texts
        ]
        unknown = list({name: None for name, _ in parts if self._by_record(name) is None})
        compounds = dict(zip(unknown, self._solutes.find_all(unknown), strict=True))
        found: list[Phase | PredictionError] = []
        for name, wet in parts:
            try:
                found.append(self._with_wetness(self._by_record(name) or self._liquid(name, compounds[name]), wet))
            except PredictionError as error:
                found.append(error)
        return found

    def find_agreed(self, phases: Sequence[Spellings]) -> list[Phase | PredictionError]:
        """As `find_all`, for phases that are named several times. A later text that cannot be read is passed over."""
        texts = list({text: None for spellings in phases for text in spellings})
        found = dict(zip(texts, self.find_all(texts), strict=True))
        return [self._agreed({text: found[text] for text in spellings}) for spellings in phases]

    def _agreed(self, found: dict[str, Phase | PredictionError]) -> Phase | PredictionError:
        (first, chosen), *others = found.items()
        for text, other in others:
            if isinstance(chosen, Phase) and isinstance(other, Phase):
                as_dry = [self.twin(each, wet=False) if each.can_be_wet else each for each in (chosen, other)]
                both_named = chosen.wetness_named and other.wetness_named
                if as_dry[0].key != as_dry[1].key or (both_named and chosen.wet != other.wet):
                    return PredictionError(f"The row names two phases for one: {first} and {text}. Give one of them.")
                chosen = other if other.wetness_named else chosen
        return chosen

    def _by_record(self, text: str) -> Phase | None:
        if looks_like_ions(text) and text not in self._names:
            with suppress(StructureError):
                return self._by_ions.get(frozenset(map(standardise_ion, set(text.split(".")))))
        return self._names.get(text)

    def _liquid(self, name: str, compound: Compound | StructureError) -> Phase:
        if isinstance(compound, StructureError):
            raise PredictionError(f"Solvent: {self._names.advice(name) or compound}")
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
