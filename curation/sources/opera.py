"""OPERA's curated PHYSPROP data, with the splits that its models were judged on."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rdkit import Chem

from curation.chemistry.cas import normalise_cas
from curation.domain.conditions import ZERO_CELSIUS
from curation.domain.entries import CitationEntry, CompoundEntry, MeasurementEntry, Publication, Row
from curation.domain.units import Dimension, parse_unit
from curation.models import Split
from curation.sources.source import GITHUB, PinnedFile, Source
from curation.tables.sdf import sdf_records

COMPILATION = Publication("Mansouri et al. (2018), the data of the OPERA models.", "10.1186/s13321-018-0263-1", 2018)


@dataclass(frozen=True)
class _Endpoint:
    field: str
    key: str
    unit: str
    dimension: Dimension


_ENDPOINTS = {
    "KOC": _Endpoint("LogKOC", "log_koc", "log L/kg", Dimension.RATIO),
    "KOA": _Endpoint("LogKOA", "log_koa", "log K", Dimension.RATIO),
    "HL": _Endpoint("LogHL", "log_kaw", "log atm·m³/mol", Dimension.HENRY),
    "WS": _Endpoint("LogMolar", "log_s", "log mol/L", Dimension.SOLUBILITY),
    "VP": _Endpoint("LogVP", "log_vp", "log mmHg", Dimension.PRESSURE),
    "BP": _Endpoint("BP", "bp", "°C", Dimension.TEMPERATURE),
}


def read(*paths: Path) -> Iterator[Row]:
    for path in paths:
        side, name, _ = path.name.split("_")
        endpoint = _ENDPOINTS[name]
        unit = parse_unit(endpoint.unit, (endpoint.dimension,))
        # A Henry's constant converts to log K(water/air), and Kaw is the other way up.
        sign = -1 if endpoint.dimension is Dimension.HENRY else 1
        for number, record in enumerate(sdf_records(path.read_text(encoding="utf-8").splitlines()), start=1):
            fields = record.fields
            original = fields.get("WS Reference", "").strip("? ")
            yield Row(
                f"{path.name}, record {number}",
                MeasurementEntry(
                    _compound(fields),
                    sign * unit.to_standard(float(fields[endpoint.field])),
                    COMPILATION,
                    property=endpoint.key,
                    reported_value=fields[endpoint.field],
                    reported_unit=endpoint.unit,
                    temperature=round(ZERO_CELSIUS + float(fields.get("WS Temperature") or 25), 2),
                    split=Split.TRAIN if side == "TR" else Split.VALIDATE,
                    also_in={Publication.cited(original): CitationEntry()} if original else {},
                ),
            )


def _compound(fields: dict[str, str]) -> CompoundEntry:
    """A record with several CAS numbers pools stereoisomers, so it is stored flat and under none of them."""
    pooled = any(mark in fields["CAS"] for mark in "|,")
    salt = fields.get("Salt_Solvent", "?") != "?"
    smiles = fields["SMILES"]
    # After a space, a CXSMILES says that its stereo is only relative.
    if not salt and (pooled or " " in smiles or Chem.MolFromSmiles(smiles) is None):
        smiles = fields["Canonical_QSARr"]
    name = fields.get("preferred_name", "").strip("? ") or fields.get("NAME", "").strip("? ")
    if pooled:
        return CompoundEntry(smiles)
    synonyms = [fields[each].strip("? ") for each in ("preferred_name", "dsstox_substance_id")]
    return CompoundEntry(smiles, name, normalise_cas(fields["CAS"]) or "", synonyms="\n".join(filter(None, synonyms)))


_FOLDER = (
    f"{GITHUB}/pjkowalczyk/PhysicochemicalPropertyPredictions/4a8020c4c0dd36abf8989ceb55591f36a117dd4e/OPERA_download"
)
_CHECKSUMS = {
    "TR_KOC_545.sdf": "3fb00dfd2efdd86cb6ae687988d35c8d727e35245518ca0a278cbb92bc3e11b5",
    "TST_KOC_184.sdf": "aaabdfad0d9b923d93ab1b292c94857b8ad3b13ef8a4976f7bd0a236b74eaa1f",
    "TR_KOA_202.sdf": "33f0ee7be815c3baeb1d138b7b8a8a9ec2dedfcc29c68b775312d3c87056ed49",
    "TST_KOA_68.sdf": "3709b44da384f537645eddb7df272ffb7b032c12ace0c6fb099c596e07dee6d0",
    "TR_HL_441.sdf": "a83a4d232f602f2115095b0d6c0aff76a253ce39d2d2bbe0e5d4d113c4093ef3",
    "TST_HL_150.sdf": "964a9082120c2212c28ce09921783e6b02e5a325dff02fa79fe7aaf4e19c3c5a",
    "TST_WS_1066.sdf": "39737e586cb4053ae2c536269dfd13710a28cab454ae5952dfc832c7e92d0aca",
    "TST_VP_679.sdf": "154eb472c5484807659da930c982a6509ab5fad08170342f9ed88646e9174d3a",
    "TST_BP_1358.sdf": "9dddfd1c768d1338d499b5aca935f476114fd4be3e26c7d6747adbe774718950",
}
SOURCE = Source(
    "opera",
    "log Koc, log Koa and Henry's constants with their splits; test sets of solubility, vapour pressure, boiling point",
    f"Mansouri et al. 2018, doi:{COMPILATION.doi}",
    "MIT. This is a third party's copy.",
    read,
    [PinnedFile(f"{_FOLDER}/OPERA_{name.split('_')[1]}/{name}", sha256) for name, sha256 in _CHECKSUMS.items()],
)
