"""The preview of a structure that is being typed."""

from django.http import HttpResponse

from curation.chemistry.identifiers import identify, identify_at_once
from curation.chemistry.structures import StructureError
from partdb.web.context import SnapshotContext, page
from predictions.predictor.solutes import Compound


def recognise(context: SnapshotContext, text: str, at_once: bool = True) -> tuple[Compound | None, str]:
    """Return the compound that the text names, or else why none does. `at_once` asks no slow source, so suits a key."""
    solutes = context.predictor().solutes
    try:
        structure = (identify_at_once if at_once else identify)(text, solutes.names.known)
    except StructureError as error:
        return None, str(error)
    return solutes.match(structure) if structure else None, ""


@page
def preview(context: SnapshotContext) -> HttpResponse:
    """What is not recognised at once asks again, with `further`, if the typing pauses."""
    asked = context.request.GET
    text, further = asked.get("smiles", "").strip(), "further" in asked
    compound, _ = recognise(context, text, at_once=not further)
    template = "parts/recognised" if "find" in asked else "parts/preview"
    return context.render(template, compound=compound, text="" if further else text)
