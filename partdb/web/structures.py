"""The preview of a structure that is being typed."""

from contextlib import suppress

from django.http import HttpResponse

from curation.chemistry.structures import StructureError, standardise
from partdb.web.context import SnapshotContext, page
from predictions.predictor.solutes import Compound
from predictions.search.engine import Query, SearchError, search


def recognise(context: SnapshotContext, text: str) -> Compound | None:
    """The compound of a structure, or of a record's name or number. It asks no slow source, so it suits every key."""
    solutes = context.predictor().solutes
    with suppress(StructureError):
        return solutes.match(standardise(text))
    with suppress(SearchError, StructureError):
        hits = search(context.snapshot, Query(text), limit=20)
        if context.lookup.rows("solutes", hits.ids[: hits.exact]).form.nunique() == 1:
            return solutes.of_record(hits.ids[0])
    return None


@page
def preview(context: SnapshotContext) -> HttpResponse:
    """What is not recognised at once asks again, with `further`, if the typing pauses."""
    asked = context.request.GET
    text, further = asked.get("smiles", "").strip(), "further" in asked
    compound = None if further else recognise(context, text)
    if further:
        with suppress(StructureError):
            compound = context.predictor().compound(text)
    template = "parts/recognised" if "find" in asked else "parts/preview"
    return context.render(template, compound=compound, text="" if further else text)
