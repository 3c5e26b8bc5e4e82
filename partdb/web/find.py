"""The start page, with the one box that finds anything."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from django import forms
from django.http import HttpResponse
from django.views.decorators.vary import vary_on_headers

from curation.domain.abraham import DESCRIPTORS
from partdb.web.context import SnapshotContext, page
from partdb.web.controls import NumberField, StructureField
from partdb.web.lookup import Named
from partdb.web.structures import recognise
from predictions.search.engine import MIN_SIMILARITY, Hits, Mode, Query, SearchError, search

EXAMPLES = ("caffeine", "1912-24-9", "Clc1ccccc1Cl")
PHASES_SHOWN = 8
_ENDS = {"min": "from", "max": "to"}


class FindForm(forms.Form):
    q = StructureField(label="Name, CAS number, SMILES, InChI, InChIKey or molfile", required=False)
    mode = forms.ChoiceField(
        choices=[(Mode.TEXT, "Compound"), (Mode.SUBSTRUCTURE, "Substructure"), (Mode.SIMILARITY, "Similar")],
        widget=forms.RadioSelect,
        required=False,
    )
    similarity = forms.FloatField(label="Least similarity, 0 to 1", min_value=0, max_value=1, required=False)

    def __init__(self, data: dict[str, Any]) -> None:
        super().__init__({"mode": Mode.TEXT} | data)
        self.fields["q"].widget.attrs |= {"placeholder": "Name, CAS number or structure", "autofocus": not data}
        self.fields["similarity"].widget.attrs["placeholder"] = MIN_SIMILARITY
        for name in DESCRIPTORS:
            for end, word in _ENDS.items():
                self.fields[f"{name}_{end}"] = NumberField(label=f"{name} {word}", required=False)

    def ranges(self) -> list[list[forms.BoundField]]:
        return [[self[f"{name}_{end}"] for end in _ENDS] for name in DESCRIPTORS]

    def is_narrowed(self) -> bool:
        return any(field.data for pair in (*self.ranges(), [self["similarity"]]) for field in pair)

    def query(self) -> Query:
        asked = self.cleaned_data
        bounds = {name: (asked[f"{name}_min"], asked[f"{name}_max"]) for name in DESCRIPTORS}
        least = MIN_SIMILARITY if asked["similarity"] is None else asked["similarity"]
        ranges = {name: pair for name, pair in bounds.items() if pair != (None, None)}
        return Query(asked["q"], Mode(asked["mode"] or Mode.TEXT), least, ranges)


@dataclass(frozen=True)
class Hit:
    solute: Named
    record: Any
    descriptors: list[float]
    measurements: int
    similarity: float | None
    is_exact: bool


@vary_on_headers("HX-Request")
@page
def find(context: SnapshotContext) -> HttpResponse:
    form, is_typing = FindForm(context.request.GET.dict()), "HX-Request" in context.request.headers
    shown: dict[str, object] = {}
    if not form.is_valid():
        shown = {"problem": " ".join(f"{field.label}: {error}" for field in form for error in field.errors)}
    elif (query := form.query()).text or query.ranges:
        shown = _results(context, query, is_typing)
    else:
        shown = {"counts": context.lookup.counts, "examples": EXAMPLES}
    return context.render("parts/found" if is_typing else "find", form=form, **shown)


def _results(context: SnapshotContext, query: Query, is_typing: bool) -> dict[str, object]:
    query = replace(query, at_once=is_typing)
    compound, refusal = recognise(context, query.text, at_once=is_typing or query.mode != Mode.TEXT)
    shown: dict[str, object] = {
        "query": query,
        "compound": compound,
        "refusal": refusal if query.text and query.mode == Mode.TEXT and not is_typing else "",
        "is_by_text": bool(query.text) and query.mode == Mode.TEXT,
        "identifier": compound and context.lookup.identifier(compound),
    }
    if is_typing and query.text and query.mode != Mode.TEXT and not compound:
        # Half a name would be looked up far and wide, at every key.
        return shown | {"is_unfinished": True}
    try:
        hits = search(context.snapshot, query)
    except SearchError as error:
        return shown | {"problem": error}
    places = context.page_of(range(len(hits.ids)))
    wanted = query.text.casefold() if query.mode == Mode.TEXT and len(query.text) > 2 else None
    phases = [
        phase
        for phase in context.lookup.phases.values()
        if wanted and wanted in phase.name.casefold().removeprefix("dry ")
    ]
    return shown | {
        "hits": hits,
        "near_misses": len(hits.ids) - hits.exact,
        "page": places,
        "rows": _rows(context, hits, list(places)),
        "descriptors": DESCRIPTORS,
        "phases": sorted(phases, key=lambda phase: len(phase.name))[:PHASES_SHOWN],
    }


def _rows(context: SnapshotContext, hits: Hits, places: list[int]) -> list[Hit]:
    lookup, ids = context.lookup, [hits.ids[place] for place in places]
    sets = context.snapshot.records["descriptor_sets"]
    sets = sets[sets.preferred & sets.solute_id.isin(ids)].set_index("solute_id")
    return list(
        map(
            Hit,
            lookup.solutes(ids),
            lookup.rows("solutes", ids).itertuples(),
            sets[list(DESCRIPTORS)].reindex(ids).to_numpy().tolist(),
            lookup.measurements_per_solute.reindex(ids, fill_value=0).tolist(),
            [hits.scores[place] if hits.scores else None for place in places],
            [place < hits.exact for place in places],
        )
    )


def near_names(context: SnapshotContext, text: str) -> list[str]:
    """What someone may have meant by a name that nothing knows."""
    with suppress(SearchError):
        return list(
            dict.fromkeys(
                each.name for each in context.lookup.solutes(search(context.snapshot, Query(text, at_once=True), 3).ids)
            )
        )
    return []
