"""A study as a QsarDB archive (doi:10.1186/1758-2946-6-25): compounds, values, descriptors, model and predictions."""

import re
from collections.abc import Mapping
from typing import BinaryIO
from xml.etree.ElementTree import Element, SubElement
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import pandas as pd
from rdkit import Chem

from curation.domain.records import Records
from predictions.exports import bibtex
from predictions.reports.cards import credits_for
from predictions.reports.markup import to_bytes
from predictions.reports.pmml import as_pmml
from predictions.snapshots.snapshot import Snapshot
from predictions.studies.fitted.estimator import Member, StudyModel

NAMESPACE = "http://www.qsardb.org/QDB"
_REGISTRIES = {
    "compounds": "Compound",
    "properties": "Property",
    "descriptors": "Descriptor",
    "models": "Model",
    "predictions": "Prediction",
}
_UCUM = {"°C": "Cel"}


class _Archive:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self.registries = {kind: Element(f"{tag}Registry", xmlns=NAMESPACE) for kind, tag in _REGISTRIES.items()}

    def add(self, kind: str, key: str, name: str, about: str, cargos: Mapping[str, str | bytes], **more: str) -> None:
        entry = SubElement(self.registries[kind], _REGISTRIES[kind])
        parts = {"Id": key, "Name": name, "Description": about, "Labels": "", "Cargos": " ".join(cargos), **more}
        for tag, text in parts.items():
            if text or tag in ("Labels", "Cargos"):
                SubElement(entry, tag).text = text
        for cargo, content in cargos.items():
            self.files[f"{kind}/{key}/{cargo}"] = content.encode() if isinstance(content, str) else content


def write_archive(file: BinaryIO, key: str, title: str, model: StudyModel, snapshot: Snapshot) -> None:
    """A consensus holds each of its members too. A compound's value is the median of its measurements."""
    records, target, archive = snapshot.records, model.plan.target, _Archive()
    values = pd.concat([member.study.compounds for member in model.members]).groupby("form").value.median()
    ids = pd.Series(range(1, len(values) + 1), values.index).astype(str)
    rows = pd.concat([member.plan.rows(records) for member in model.members], ignore_index=True)
    rows = rows[rows.form.isin(ids.index)]
    named = rows.drop_duplicates("form").set_index("form").reindex(ids.index)[["name", "cas"]].fillna("")
    # An isomer's name or number would misname the flat structure that pools it with others.
    named[rows.groupby("form").solute_id.nunique().reindex(ids.index).gt(1)] = ""
    for form, name, cas in named.itertuples():
        inchi = Chem.MolToInchi(Chem.MolFromSmiles(form), logLevel=None)
        archive.add("compounds", ids[form], name, "", {"daylight-smiles": form}, Cas=cas, InChI=inchi)

    name, unit = target.name_and_unit(records)
    endpoint = target.property or "log_k"
    cargos = {"values": _by_compound(name, values, ids), **_citations(rows, ids, records)}
    cargos |= {"ucum": _UCUM[unit]} if unit in _UCUM else {}
    about = (target.conditions(records) + f" Unit: {unit}." * bool(unit)).strip()
    archive.add("properties", endpoint, name, about, cargos)

    for member in model.members:
        _add_member(archive, member, member.key if model.plan.members else title, endpoint, ids)
    if model.plan.members:
        archive.add("models", key, title, f"The mean of {', '.join(model.plan.members)}.", {}, PropertyId=endpoint)
        _add_predictions(archive, key, model.fitted.compounds, ids)

    root = Element("Archive", xmlns=NAMESPACE)
    terms = " ".join(credits_for(records, rows))
    SubElement(root, "Name").text = title
    SubElement(root, "Description").text = f"The study {key}, from snapshot {snapshot.number} of partdb. {terms}"
    registries = {f"{kind}/{kind}.xml": to_bytes(registry) for kind, registry in archive.registries.items()}
    with ZipFile(file, "w") as zipped:
        for path, content in {"archive.xml": to_bytes(root), **registries, **archive.files}.items():
            zipped.writestr(ZipInfo(path), content, ZIP_DEFLATED)


def _add_member(archive: _Archive, member: Member, title: str, endpoint: str, ids: pd.Series) -> None:
    study, fields = member.study, []
    for name, column in study.descriptor_values.set_axis(study.compounds.form).items():
        # The number keeps names apart that differ only in punctuation, or in case on Windows.
        key = f"{re.sub('[^A-Za-z0-9]+', '_', name)[:60]}-{len(archive.registries['descriptors']) + 1}"
        application = member.versions.get(name.partition(":")[0], "partdb")
        archive.add("descriptors", key, name, "", {"values": _by_compound(name, column, ids)}, Application=application)
        fields.append(f"descriptors/{key}")
    pmml = as_pmml(study.model.formula, fields, f"properties/{endpoint}")
    cargos = {} if pmml is None else {"pmml": to_bytes(pmml)}
    archive.add("models", member.key, title, study.description, cargos, PropertyId=endpoint)
    _add_predictions(archive, member.key, study.compounds, ids)


def _add_predictions(archive: _Archive, model: str, compounds: pd.DataFrame, ids: pd.Series) -> None:
    compounds = compounds.set_index("form")
    training, test = compounds[~compounds.held_out], compounds[compounds.held_out]
    for key, name, kind, values in [
        ("training", "Training set", "training", training.get("fitted")),
        ("folds", "Cross-validation", "validation", training.out_of_fold),
        ("test", "Test set", "validation", test.out_of_fold),
    ]:
        if values is not None and len(values):
            cargos = {"values": _by_compound(name, values, ids)}
            archive.add("predictions", f"{model}-{key}", name, "", cargos, ModelId=model, Type=kind)


def _by_compound(heading: str, values: pd.Series, ids: pd.Series) -> str:
    lines = (f"{ids[form]}\t{'N/A' if pd.isna(value) else value}" for form, value in values.items())
    return "\n".join([f"Compound Id\t{' '.join(heading.split())}", *lines])


def _citations(rows: pd.DataFrame, ids: pd.Series, records: Records) -> dict[str, str]:
    references = records["references"][records["references"].id.isin(rows.reference_id)]
    entries = {row.id: bibtex.entry(row.id, row.citation, row.doi, row.year) for row in references.itertuples()}
    keys = rows.reference_id.map({key: re.split("[{,]", text)[1] for key, text in entries.items()})
    cited = keys.groupby(rows.form.array).agg(lambda each: " ".join(sorted(set(each))))
    return {"references": _by_compound("BibTeX entry key(s)", cited, ids), "bibtex": "\n".join(entries.values())}
