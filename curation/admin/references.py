from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse

from curation.admin.records import RecordAdmin
from curation.models import Reference
from curation.models.references import normalise_doi
from curation.models.roles import is_curator
from curation.services import crossref
from curation.services.client import ServiceError


@admin.register(Reference)
class ReferenceAdmin(RecordAdmin):
    fields = ["doi", "citation", "year"]
    list_display = ["citation", "doi", "year", "status"]
    search_fields = ["citation", "doi"]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "citation" and is_curator(request.user):
            kwargs["help_text"] = "Leave it empty to have it filled from the DOI, by Crossref."
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        # Before the form's transaction, so that no lock is held while Crossref answers.
        doi = normalise_doi(request.POST.get("doi", ""))
        if doi and not request.POST.get("citation", "").strip() and is_curator(request.user):
            _fill_from_crossref(request, doi)
        return super().changeform_view(request, *args, **kwargs)


def _fill_from_crossref(request: HttpRequest, doi: str) -> None:
    try:
        work = crossref.look_up(doi)
    except ServiceError as error:
        messages.warning(request, f"{error} Or type the citation.")
        return
    if work is None:
        messages.warning(request, "Crossref does not hold this DOI, which may still be valid. Type the citation.")
        return
    filled = request.POST.copy()
    filled["citation"], filled["year"] = work.citation, filled.get("year") or str(work.year or "")
    request.POST = filled  # type: ignore[assignment]
