"""The page that says what a merge will do, for the list's action and for findings."""

from typing import Any

from django.http import HttpRequest

from curation.admin.display import picture
from curation.editing.merging import check_merge, doubts_about_merge, merged_values
from curation.models import EditConflict, Proposal, Solute


def merge_context(goes: Solute, stays: Solute) -> dict[str, Any]:
    """For the template merge.html. Raises ValidationError if the two cannot be merged."""
    check_merge(goes, stays)
    moved = (goes.descriptor_sets.all(), goes.measurements.all(), goes.phases.all())
    proposals = Proposal.objects.filter(record_type__model="solute", record_id=goes.pk, state=Proposal.State.OPEN)
    return {
        "cards": [(role, solute, picture(solute.smiles)) for role, solute in (("Goes", goes), ("Stays", stays))],
        "goes": goes,
        "stays": stays,
        "doubts": doubts_about_merge(goes, stays),
        "moved": [records.model.counted(count) for records in moved if (count := records.count())],
        "outcome": merged_values(goes, stays),
        "proposals": proposals.count(),
        "confirms": _versions(goes, stays),
    }


def is_merge_confirmed(request: HttpRequest, goes: Solute, stays: Solute) -> bool:
    """Raises EditConflict if what was confirmed is no longer what would be merged."""
    if request.POST.get("confirms") not in (None, _versions(goes, stays)):
        raise EditConflict("One of the two solutes has changed since you opened the page, so nothing was merged.")
    return "confirms" in request.POST


def _versions(goes: Solute, stays: Solute) -> str:
    return f"{goes.pk}.{goes.version} into {stays.pk}.{stays.version}"
