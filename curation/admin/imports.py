"""Importing in admin: upload, column mapping, preview, progress, refused rows and undo."""

from pathlib import PurePath
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path

from curation.admin.change_sets import reversal_context
from curation.admin.display import admin_url, user_of
from curation.admin.feedback import reason_given, refusals_shown
from curation.admin.import_forms import OptionsForm, UploadForm
from curation.editing.proposals import visible_proposals
from curation.editing.undoing import visible_change_sets
from curation.importing import requests
from curation.importing.commit.undoing import left_as_it_is, lost_edits, obstacle, plan_undo, records_of
from curation.importing.options import Options
from curation.jobs.waiting import reason_for_waiting
from curation.models import ImportBatch, Proposal, Status
from curation.models.roles import is_contributor, is_curator
from curation.sources import SOURCES, get_source

_BUSY = (ImportBatch.State.QUEUED, ImportBatch.State.RUNNING)


@admin.register(ImportBatch)
class ImportAdmin(admin.ModelAdmin):
    actions = None
    list_display = ["__str__", "stage", "rows", "created_by", "created_at"]
    list_select_related = ["created_by"]
    search_fields = ["source", "file_name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return requests.visible_batches(user_of(request)).order_by("-pk")

    def get_urls(self) -> list[URLPattern]:
        return [
            *(
                path(f"<int:key>/{name}/", self.admin_site.admin_view(view), name=f"curation_importbatch_{name}")
                for name, view in (("refused", self.refused_view), ("undo", self.undo_view))
            ),
            *super().get_urls(),
        ]

    def rows(self, batch: ImportBatch) -> str:
        return ", ".join(f"{count:,} {outcome}" for outcome, count in batch.counts.items())

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        user, source = user_of(request), request.POST.get("source")
        form = UploadForm(request.POST, request.FILES) if request.method == "POST" and not source else UploadForm()
        if source:
            with refusals_shown(request):
                return _shown(requests.submit_source(source, user=user, approve=True, preview=True))
        elif form.is_valid():
            try:
                return _shown(
                    requests.submit_file(form.cleaned_data["file"], user=user, options=form.options(), preview=True)
                )
            except ValidationError as error:
                form.add_error("file", error)
        loaded = set(
            ImportBatch.objects.filter(imported_at__isnull=False, undone_at=None).values_list("source", flat=True)
        )
        sources = [(get_source(key), key in loaded) for key in SOURCES]
        return self._page(request, "upload", title="Import", form=form, sources=sources)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        batch, user = self._batch(request, object_id), user_of(request)
        choice = request.POST.get("choice")
        posted = request.POST if choice in ("preview", "import") and not batch.source else None
        form = OptionsForm(posted, initial=batch.options, columns=batch.summary.get("columns"))
        if choice and (posted is None or form.is_valid()):
            with refusals_shown(request):
                return self._act(request, batch, choice, form.options() if posted else None)
            return _shown(batch)
        busy = batch.state in _BUSY
        kept = [(records, records.visible_to(user).count()) for records in records_of(batch)]
        response = self._page(
            request,
            "batch",
            title=f"Import {batch.pk}: {batch}",
            batch=batch,
            busy=busy,
            waiting=reason_for_waiting(batch),
            form=form,
            may_confirm=not busy and not batch.imported_at and requests.may_confirm(batch, user),
            may_undo=not busy and batch.is_loaded and requests.may_undo(batch, user),
            proposals=visible_proposals(user).filter(batch=batch, state=Proposal.State.OPEN).count(),
            change_sets=visible_change_sets(user).filter(batch=batch).order_by("pk")[:20],
            has_drafts=any(records.current().filter(status=Status.DRAFT).exists() for records, _ in kept),
            records=[self._listing(records.model, batch, count) for records, count in kept if count],
            show_rows=is_curator(user) or not batch.source,
        )
        if busy:
            response["Refresh"] = "1"
        return response

    def _act(self, request: HttpRequest, batch: ImportBatch, choice: str, options: Options | None) -> HttpResponse:
        user = user_of(request)
        # What is imported is always what was previewed, so an edit to the form first gets a new preview.
        if options and (choice == "preview" or options != Options(**batch.options)):
            requests.revise(batch, options, user=user)
            if choice == "import":
                self.message_user(request, "You changed how the file is read, so here is a new preview.", "warning")
        elif choice == "import":
            requests.confirm(batch, user=user, approve="approve" in request.POST)
        elif choice == "approve":
            requests.approve_batch(batch, user=user, reason=reason_given(request))
        elif choice == "undo":
            requests.undo_batch(batch, user=user, reason=reason_given(request))
        elif choice == "discard":
            requests.discard(batch, user=user)
            return redirect(admin_url(ImportBatch, "changelist"))
        return _shown(batch)

    def undo_view(self, request: HttpRequest, key: int) -> HttpResponse:
        """Says what undoing the import would do now."""
        batch, user = self._batch(request, str(key)), user_of(request)
        if not requests.may_undo(batch, user):
            raise PermissionDenied
        context: dict[str, Any] = {"obstacle": obstacle(batch)}
        if not context["obstacle"]:
            reversal = plan_undo(batch)
            context |= {"left": list(left_as_it_is(reversal)), "edited": lost_edits(batch, reversal)}
            context |= {"proposals": batch.proposals.filter(state=Proposal.State.OPEN).count()}
            context |= reversal_context(reversal, user)
        return self._page(request, "undo", title=f"Undo import {batch.pk}: {batch}?", batch=batch, **context)

    def refused_view(self, request: HttpRequest, key: int) -> FileResponse:
        batch = self._batch(request, str(key))
        if not batch.refusals or not batch.refusals.storage.exists(batch.refusals.name):
            raise Http404
        return FileResponse(
            batch.refusals.open("rb"), as_attachment=True, filename=f"{PurePath(str(batch)).stem}-refused.csv"
        )

    def _listing(self, model: Any, batch: ImportBatch, count: int) -> dict[str, Any]:
        url = f"{admin_url(model, 'changelist')}?batch={batch.pk}" if self.admin_site.is_registered(model) else ""
        return {
            "kind": model._meta.verbose_name if count == 1 else model._meta.verbose_name_plural,
            "count": count,
            "url": url,
        }

    def _batch(self, request: HttpRequest, key: str) -> ImportBatch:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if (batch := self.get_object(request, key)) is None:
            raise Http404
        return batch

    def _page(self, request: HttpRequest, name: str, **context: Any) -> TemplateResponse:
        context |= {"opts": self.opts, "is_curator": is_curator(request.user)}
        return TemplateResponse(
            request, f"admin/curation/imports/{name}.html", self.admin_site.each_context(request) | context
        )

    def has_add_permission(self, request: HttpRequest) -> bool:
        return is_contributor(request.user)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def _shown(batch: ImportBatch) -> HttpResponse:
    return redirect(admin_url(batch, "change", batch.pk))
