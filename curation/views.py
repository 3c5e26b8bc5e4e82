"""The drawing of a structure, which admin and the researcher's site both serve."""

import re

from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from curation.chemistry.drawing import draw
from curation.chemistry.structures import StructureError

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
