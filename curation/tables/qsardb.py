"""QsarDB archives (doi:10.1186/1758-2946-6-25). Compounds and measured properties are read; predictions never."""

import zipfile
from typing import BinaryIO

from defusedxml import ElementTree

from curation.domain.errors import ReadError
from curation.tables.bibtex import read_citations
from curation.tables.columns import Column, read_heading
from curation.tables.limits import check_shape, open_zip
from curation.tables.tables import Line, Sheet

_COMPOUNDS = "compounds/compounds.xml"


class _ArchiveReader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self._names = archive, set(archive.namelist())
        roots = sorted(name.removesuffix(_COMPOUNDS) for name in self._names if name.endswith(_COMPOUNDS))
        if not roots:
            raise ReadError(
                f"The zip has no {_COMPOUNDS}, so it is not a QsarDB archive. Unpack it, and give one file."
            )
        self._root = roots[0]

    def cargo(self, path: str) -> str:
        name = self._root + path
        return self._archive.read(name).decode("utf-8-sig").strip() if name in self._names else ""

    def registry(self, kind: str) -> list[dict[str, str]]:
        name = f"{self._root}{kind}/{kind}.xml"
        entries = ElementTree.fromstring(self._archive.read(name)) if name in self._names else []
        return [{part.tag.rpartition("}")[2]: (part.text or "").strip() for part in entry} for entry in entries]

    def by_compound(self, path: str) -> dict[str, str]:
        pairs = (line.partition("\t") for line in self.cargo(path).splitlines())
        return {compound: value.strip() for compound, _, value in pairs}


def read_qsardb(file: BinaryIO) -> Sheet:
    with open_zip(file) as zipped:
        archive = _ArchiveReader(zipped)
        compounds = archive.registry("compounds")
        keys = [entry.get("Id", "") for entry in archive.registry("properties")]
        check_shape(len(compounds), len(keys) + 6)
        ids = [compound.get("Id", "") for compound in compounds]
        drawn = [
            archive.cargo(f"compounds/{key}/daylight-smiles") or archive.cargo(f"compounds/{key}/smiles") for key in ids
        ]
        columns = {
            "compound id": ids,
            "name": [compound.get("Name", "") for compound in compounds],
            "cas": [compound.get("Cas", "") for compound in compounds],
            "smiles": ["".join(smiles.split()[:1]) for smiles in drawn],
            "inchi": [compound.get("InChI", "") for compound in compounds],
        }
        units, cited = {}, []
        for key in keys:
            header = f"property {key}" if key in columns or key == "reference" or len(key) < 2 else key
            values = archive.by_compound(f"properties/{key}/values")
            columns[header] = [values.get(compound, "") for compound in ids]
            units[header] = archive.cargo(f"properties/{key}/ucum")
            citations = read_citations(archive.cargo(f"properties/{key}/bibtex"))
            cited.append((citations, archive.by_compound(f"properties/{key}/references")))
        columns["reference"] = [
            " | ".join(
                dict.fromkeys(
                    citations.get(entry, entry)
                    for citations, entries in cited
                    for entry in entries.get(compound, "").replace(",", " ").split()
                )
            )
            for compound in ids
        ]
        molfiles = [
            archive.cargo(f"compounds/{key}/mdl-molfile") * (not smiles) for key, smiles in zip(ids, drawn, strict=True)
        ]
    rows = zip(*columns.values(), strict=True)
    lines = (Line(f"Compound {number + 1}", cells, molfile=molfiles[number]) for number, cells in enumerate(rows))
    unknown = {header: Column.VALUE for header in units if len(units) == 1 and not read_heading(header)}
    return Sheet(list(columns), lines, units, unknown)
