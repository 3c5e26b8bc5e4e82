"""Studies in admin: define one, read its results, and export it."""

from io import BytesIO
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.html import format_html

from curation.admin.display import admin_url, user_of
from curation.admin.feedback import reason_given, refusals_shown, report_done
from curation.admin.versioned import VersionedAdmin
from curation.editing.bulk import update_records
from curation.editing.change_sets import Kind, change_set
from predictions.admin.study_form import StudyForm
from predictions.admin.study_results import Results, Standing, standing
from predictions.methods.endpoints import STUDY_PREFIX
from predictions.models import Study
from predictions.reports.qsardb import write_archive
from predictions.reports.stored import stored_model
from predictions.serving.live import open_snapshot
from predictions.snapshots.parts import SnapshotError
from predictions.snapshots.snapshot import Snapshot
from predictions.studies.fitted.estimator import StudyModel


class SnapshotForm(forms.Form):
    snapshot = forms.IntegerField(min_value=0, max_value=2**31 - 1, required=False)


@admin.register(Study)
class StudyAdmin(VersionedAdmin):
    form = StudyForm
    ordering = ["-enabled", "key"]
    search_fields = ["key", "title", "notes"]
    list_filter = ["enabled", "property", "learner"]
    autocomplete_fields = ["reference"]
    actions = ["switch_on", "switch_off", "delete_selected"]
    save_as = True
    change_form_template = "admin/predictions/study_form.html"
    fieldsets = [
        (None, {"fields": ["key", "title", "enabled", "notes"]}),
        ("What is modelled", {"fields": ["property", "solute", "anion", "temperature"]}),
        ("Subset", {"fields": ["source", "reference", "substructure", "congeners"]}),
        ("Features", {"fields": ["features", "predicted", "optimal_descriptor", "collinear"]}),
        ("Selection of descriptors", {"fields": ["selection", "nominations", "pins", "bans"]}),
        ("Learner", {"fields": ["learner", "settings"]}),
        ("Validation", {"fields": ["split", "test_share", "folds", "scrambles", "seed", "local"]}),
        ("Consensus", {"fields": ["members"], "classes": ["collapse"]}),
        (None, {"fields": ["reason", "seen"]}),
    ]

    class Media:
        css = {"all": ["predictions/studies.css"]}

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        snapshot = open_snapshot()

        def figure(name: str, label: str) -> Any:
            def value(study: Study) -> str:
                entry = snapshot.manifest.models.get(STUDY_PREFIX + study.key)
                return f"{entry.figures[name]:.3g}" if entry and name in entry.figures else ""

            return admin.display(description=label)(value)

        def results(study: Study) -> str:
            state = standing(study, snapshot, explain=False).state
            return format_html('<a href="{}">{}</a>', admin_url(study, "results", study.pk), state)

        return ["key", "title", "enabled", results, figure("q2_cv", "Q², folds"), figure("rmse_test", "RMSE, test")]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).select_related("property")

    def get_urls(self) -> list[URLPattern]:
        views = {"results": self.results_view, "qsardb": self.qsardb_view}
        return [
            *(
                path(f"<int:pk>/{name}/", self.admin_site.admin_view(view), name=f"predictions_study_{name}")
                for name, view in views.items()
            ),
            *super().get_urls(),
        ]

    def response_post_save_add(self, request: HttpRequest, obj: Study) -> HttpResponseRedirect:
        return HttpResponseRedirect(admin_url(obj, "results", obj.pk))

    response_post_save_change = response_post_save_add

    @admin.action(description="Switch on the selected studies", permissions=["change"])
    def switch_on(self, request: HttpRequest, studies: QuerySet) -> None:
        self._switch(request, studies, True)

    @admin.action(description="Switch off the selected studies", permissions=["change"])
    def switch_off(self, request: HttpRequest, studies: QuerySet) -> None:
        self._switch(request, studies, False)

    def _switch(self, request: HttpRequest, studies: QuerySet, enabled: bool) -> None:
        done, switched, user = "Switched on" if enabled else "Switched off", [], user_of(request)
        reason = reason_given(request, done)
        with refusals_shown(request):
            with change_set(Kind.EDIT, f"{done} studies", user=user, reason=reason):
                for study in sorted(
                    self.chosen(request, studies).exclude(enabled=enabled), key=lambda each: bool(each.members)
                ):
                    study.enabled = enabled
                    try:
                        if enabled:
                            study.full_clean()
                        update_records(Study.objects.filter(pk=study.pk), user=user, reason=reason, enabled=enabled)
                        switched.append(study.key)
                    except ValidationError as error:
                        messages.error(request, f"{study.key}: {' '.join(error.messages)}")
            if switched:
                report_done(request, f"{done}: {', '.join(switched)}.")

    def results_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        study, snapshot = self._opened(request, pk)
        now, results = standing(study, snapshot), None
        if STUDY_PREFIX + study.key in snapshot:
            try:
                results = Results(stored_model(snapshot, STUDY_PREFIX + study.key, StudyModel), snapshot.records)
            except SnapshotError as error:
                now = Standing("damaged", str(error))
        context = {"title": study.title, "study": study, "standing": now, "results": results, "snapshot": snapshot}
        context |= {**self.admin_site.each_context(request), "opts": self.opts, "model_name": STUDY_PREFIX + study.key}
        return TemplateResponse(request, "admin/predictions/study.html", context)

    def qsardb_view(self, request: HttpRequest, pk: int) -> FileResponse:
        study, snapshot = self._opened(request, pk)
        try:
            model = stored_model(snapshot, STUDY_PREFIX + study.key, StudyModel)
        except SnapshotError as error:
            raise Http404 from error
        write_archive(archive := BytesIO(), study.key, study.title, model, snapshot)
        archive.seek(0)
        return FileResponse(archive, as_attachment=True, filename=f"{study.key}-{snapshot.number}.qdb.zip")

    def _opened(self, request: HttpRequest, pk: int) -> tuple[Study, Snapshot]:
        if not self.has_view_permission(request):
            raise PermissionDenied
        form = SnapshotForm(request.GET)
        if not form.is_valid():
            raise Http404
        try:
            return get_object_or_404(Study, pk=pk), open_snapshot(form.cleaned_data["snapshot"])
        except SnapshotError as error:
            raise Http404 from error
