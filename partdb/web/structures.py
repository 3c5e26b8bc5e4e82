"""Drawings, and the preview of a structure that is being typed."""

import re
from contextlib import suppress

from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from curation.chemistry.drawing import draw
from curation.chemistry.structures import StructureError, standardise
from partdb.web.visits import Visit, page
from predictions.predictor.solutes import Compound
from predictions.search.engine import Query, SearchError, search

_SIZE = re.compile(r"([4-9][0-9]|[1-9][0-9]{2})x([4-9][0-9]|[1-9][0-9]{2})")
_WEEK = 7 * 24 * 3600


@require_safe
@cache_control(private=True, max_age=_WEEK)
def drawing(request: HttpRequest) -> HttpResponse:
    if not (size := _SIZE.fullmatch(request.GET.get("size", "240x160"))):
        return HttpResponseBadRequest("Give the size as 240x160, from 40 to 999 pixels each way.", "text/plain")
    atoms = [int(atom) for atom in re.findall(r"[0-9]{1,3}", request.GET.get("atoms", ""))]
    try:
        picture = draw(request.GET.get("smiles", ""), atoms, int(size[1]), int(size[2]))
    except StructureError as error:
        return HttpResponseBadRequest(str(error), "text/plain; charset=utf-8")
    return HttpResponse(picture, "image/svg+xml")


def recognise(visit: Visit, text: str) -> Compound | None:
    """The compound of a structure, or of a record's name or number. It asks no slow source, so it suits every key."""
    solutes = visit.predictor().solutes
    with suppress(StructureError):
        return solutes.match(standardise(text))
    with suppress(SearchError, StructureError):
        hits = search(visit.snapshot, Query(text), limit=20)
        if visit.lookup.rows("solutes", hits.ids[: hits.exact]).form.nunique() == 1:
            return solutes.of_record(hits.ids[0])
    return None


@page
def preview(visit: Visit) -> HttpResponse:
    """What is not recognised at once asks again, with `further`, if the typing pauses."""
    asked = visit.request.GET
    text, further = asked.get("smiles", "").strip(), "further" in asked
    compound = None if further else recognise(visit, text)
    if further:
        with suppress(StructureError):
            compound = visit.predictor().compound(text)
    template = "parts/recognised" if "find" in asked else "parts/preview"
    return visit.render(template, compound=compound, text="" if further else text)
