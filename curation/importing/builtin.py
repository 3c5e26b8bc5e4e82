"""The records that every site starts with: the common phases and properties, and some published equations."""

from collections.abc import Iterator

from curation.domain.conditions import BODY_TEMPERATURE, STANDARD_TEMPERATURE
from curation.domain.entries import (
    AIR,
    OCTANOL,
    WATER,
    WET_OCTANOL,
    Contents,
    PhaseEntry,
    PropertyEntry,
    Publication,
    Row,
    SystemEntry,
)
from curation.domain.quantities import BUILT_IN_QUANTITIES
from curation.importing.commit.storing import store
from curation.models import ImportBatch, Property, Solvent, SystemParameters
from curation.sources import blood_liver
from curation.sources.source import Source

MEMBRANE_LIPID = PhaseEntry("membrane lipid", Solvent.Kind.TISSUE, synonyms="phospholipid\nliposome")
ALBUMIN = PhaseEntry(
    "bovine serum albumin",
    Solvent.Kind.TISSUE,
    per_kilogram=True,
    synonyms="serum albumin\nalbumin\nBSA\nserum protein",
)
MUSCLE_PROTEIN = PhaseEntry("muscle protein", Solvent.Kind.TISSUE)
STORAGE_LIPID = PhaseEntry("storage lipid", Solvent.Kind.TISSUE)
SOIL_CARBON = PhaseEntry("soil organic carbon", Solvent.Kind.SORBENT, per_kilogram=True, synonyms="organic carbon")

_NAMED_RATIOS = {
    "log_kow": (WET_OCTANOL, WATER),
    "log_koa": (OCTANOL, AIR),
    "log_kaw": (AIR, WATER),
    "log_koc": (SOIL_CARBON, WATER),
}
PROPERTIES = tuple(PropertyEntry(spec, *_NAMED_RATIOS.get(key, ())) for key, spec in BUILT_IN_QUANTITIES.items())

_IFSQSAR, _SOFTWARE = "IFSQSAR 1.1.0", "other software"


def _equation(
    solvent: PhaseEntry,
    against: PhaseEntry,
    sabvlc: tuple[float, ...],
    temperature: float | None,
    paper: str,
    copied_from: str = _SOFTWARE,
    doi: str = "",
) -> SystemEntry:
    # The DOI goes in the text only: the reference is to a copy, not to the paper itself.
    where = f"{paper}, doi:{doi}" if doi else paper
    return SystemEntry(
        solvent,
        against,
        SystemParameters.Form.GOSS,
        dict(zip("sabvlc", sabvlc, strict=True)),
        Publication(
            f"{where}. Coefficients as given by {copied_from}, not taken from the paper.", year=int(paper[-4:])
        ),
        name=f"{'wet ' * solvent.wet}{solvent.name}/{against.name} ({paper})",
        temperature=temperature,
    )


# fmt: off
EQUATIONS = (
    _equation(AIR, WATER, (-2.26, -3.72, -4.78, 2.19, -0.38, 0.64), STANDARD_TEMPERATURE, "Brown 2021", _IFSQSAR),
    _equation(OCTANOL, AIR, (0.69, 3.56, 0.73, 0.52, 0.79, -0.26), STANDARD_TEMPERATURE, "Brown 2021", _IFSQSAR),
    _equation(WET_OCTANOL, WATER, (-1.36, -0.13, -3.49, 2.41, 0.41, 0.41), STANDARD_TEMPERATURE,
              "Brown, Sangion, Arnot 2024", _IFSQSAR),
    _equation(MEMBRANE_LIPID, WATER, (-0.93, -0.18, -3.75, 1.73, 0.49, 0.53), BODY_TEMPERATURE,
              "Endo, Escher, Goss 2011", doi="10.1021/es200855w"),
    _equation(ALBUMIN, WATER, (-0.46, 0.20, -3.18, 1.84, 0.28, 0.35), BODY_TEMPERATURE,
              "Endo, Goss 2011", doi="10.1021/tx200431b"),
    _equation(MUSCLE_PROTEIN, WATER, (-0.59, 0.21, -3.17, 2.13, 0.33, -0.94), BODY_TEMPERATURE,
              "Endo, Brown, Goss 2013", doi="10.1021/es401772m"),
    _equation(STORAGE_LIPID, WATER, (-1.62, -1.93, -4.15, 1.99, 0.58, 0.55), None, "Geisler, Endo, Goss 2012"),
    _equation(SOIL_CARBON, WATER, (-0.98, -0.42, -3.34, 1.20, 0.54, 0.02), None, "Bronner, Goss 2011"),
)
# fmt: on


def _read() -> Iterator[Row]:
    entries: tuple[PhaseEntry | PropertyEntry | SystemEntry, ...] = (AIR, WATER, *PROPERTIES, *EQUATIONS)
    for entry in entries:
        yield Row("Built in", entry)


BUILT_IN = Source(
    "builtin",
    "Common phases, properties and equations",
    "Each equation's own reference.",
    "Published equations.",
    _read,
)


def install() -> None:
    """Create the built-in records, approved, once. What curators later make of them is left alone.

    A built-in property cannot be deleted, so one that is missing is newer than the site.
    """
    for source in (BUILT_IN, blood_liver.SOURCE):
        if not ImportBatch.objects.filter(source=source.key, imported_at__isnull=False).exists():
            store(source.batch(approve=True), source.contents())
    keys = set(Property.objects.values_list("key", flat=True))
    if missing := [Row("Built in", each) for each in PROPERTIES if each.spec.key not in keys]:
        store(BUILT_IN.batch(approve=True), Contents(missing))
