"""The data sets to download, and the lists of solvents, references and snapshots."""

from dataclasses import dataclass

import pandas as pd
from django.http import Http404, HttpResponse

from partdb.web.parity import descriptor_plot
from partdb.web.visits import Visit, page
from predictions.datasets.catalogue import DATASETS, suffixes
from predictions.lfer.equations import MODELLED
from predictions.models import SnapshotEntry
from predictions.snapshots.snapshot import BORROWED

CONTENTS = {
    "solutes": "Structures, identifiers and preferred descriptors.",
    "descriptor_sets": "Every source’s E, S, A, B, V and L.",
    "solvents": "Liquids, ionic liquids, tissues and sorbents.",
    "systems": "Equations: published, calibrated here, and estimated.",
    "measurements": "Partition ratios and properties, with their references.",
    "references": "The publications that the values come from.",
}


@dataclass(frozen=True)
class Download:
    name: str
    title: str
    contents: str
    extensions: list[str]


@page
def downloads(visit: Visit) -> HttpResponse:
    offered = [
        Download(name, name.replace("_", " "), CONTENTS.get(name, ""), [suffix[1:] for suffix in suffixes(name)])
        for name in DATASETS
    ]
    return visit.render("data/downloads", downloads=offered, sources=visit.lookup.all_sources)


@page
def solvents(visit: Visit) -> HttpResponse:
    records = visit.snapshot.records
    rows = _counted(records["solvents"], records["measurements"].solvent_id, records["measurements"].against_id)
    return _listing(visit, "data/solvents", rows, rows.name + " " + rows.synonyms + " " + rows.kind)


@page
def references(visit: Visit) -> HttpResponse:
    records, citing = visit.snapshot.records, ("measurements", "citations", "descriptor_sets", "systems")
    rows = _counted(records["references"], *(records[table].reference_id for table in citing))
    return _listing(visit, "data/references", rows, rows.citation + " " + rows.doi)


def _counted(rows: pd.DataFrame, *links: pd.Series) -> pd.DataFrame:
    """The rows, with how often these columns point to each, most used first."""
    uses = pd.concat(links).value_counts().reindex(rows.id, fill_value=0).to_numpy()
    return rows.assign(uses=uses).sort_values("uses", ascending=False, kind="stable")


def _listing(visit: Visit, template: str, rows: pd.DataFrame, texts: pd.Series) -> HttpResponse:
    wanted = visit.request.GET.get("q", "").strip()[:200]
    rows = rows[texts.str.lower().str.contains(wanted.lower(), regex=False)]
    shown = visit.page_of(range(len(rows)))
    return visit.render(template, wanted=wanted, page=shown, rows=list(rows.iloc[list(shown)].itertuples()))


@page
def snapshots(visit: Visit) -> HttpResponse:
    return visit.render("data/snapshots", page=visit.page_of(SnapshotEntry.objects.defer("manifest_json")))


@page
def snapshot(visit: Visit) -> HttpResponse:
    manifest, name = visit.snapshot.manifest, visit.request.GET.get("plot", "S")
    if name not in MODELLED:
        raise Http404
    models = {name: entry for name, entry in sorted(manifest.models.items()) if not name.startswith(BORROWED)}
    versions = sorted({pair for entry in models.values() for pair in entry.libraries.items()})
    return visit.render(
        "data/snapshot",
        counts=visit.lookup.counts,
        models=[(key, sorted(entry.figures.items())) for key, entry in models.items()],
        unfitted=sorted(manifest.failures),
        absences=sorted(manifest.absences.items()),
        libraries=versions,
        plot=descriptor_plot(visit, name),
        plotted=name,
        descriptors=MODELLED,
        sources=visit.lookup.all_sources,
    )
