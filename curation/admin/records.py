"""What the screens of all records share. Every save goes through `curation.editing`."""

from typing import Any, ClassVar

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ActionForm
from django.contrib.auth.models import User
from django.core.exceptions import NON_FIELD_ERRORS, PermissionDenied, ValidationError
from django.db import models
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html

from curation import editing
from curation.admin.display import admin_url, link, refusals_shown, user_of
from curation.admin.history import HistoryAdmin
from curation.models import EditConflict, Finding, ImportBatch, Proposal, Record, Status
from curation.roles import is_curator


class ReasonedActionForm(ActionForm):
    reason = forms.CharField(label="Reason:", required=False)


def reason_given(request: HttpRequest, otherwise: str = "") -> str:
    return request.POST.get("reason", "").replace("\0", "").strip() or otherwise


class RecordForm(forms.ModelForm):
    seen = forms.IntegerField(widget=forms.HiddenInput, required=False)
    reason = forms.CharField(
        required=False,
        widget=forms.TextInput({"class": "vLargeTextField"}),
        help_text="Why. It is kept in the history.",
    )
    user: ClassVar[User]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["seen"] = self.instance.version

    def _post_clean(self) -> None:
        """Adds the rules of editing to the model's own, and the constraints on columns that the form lacks."""
        super()._post_clean()  # type: ignore[misc]
        if self.errors:
            return
        if self.instance.pk:
            self.instance.version = self.cleaned_data["seen"] or 0
        try:
            editing.validate(self.instance, self.user)
        except (EditConflict, PermissionDenied) as error:
            self.add_error(None, str(error))
        except ValidationError as error:
            for field, problems in error.update_error_dict({}).items():
                self.add_error(field if field in self.fields else NON_FIELD_ERRORS, problems)


class SourceFilter(admin.SimpleListFilter):
    title = "source"
    parameter_name = "source"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        sources = ImportBatch.objects.exclude(source="").order_by("source").values_list("source", flat=True)
        return [(source, source) for source in sources.distinct()]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(batch__in=ImportBatch.objects.filter(source=self.value())) if self.value() else queryset


class RecordAdmin(HistoryAdmin):
    form = RecordForm
    action_form = ReasonedActionForm
    actions = ["approve", "reject"]
    change_form_template = "admin/curation/record_form.html"
    change_list_template = "admin/curation/record_list.html"
    formfield_overrides = {models.TextField: {"widget": forms.Textarea({"rows": 2, "class": "vLargeTextField"})}}
    list_per_page = 50
    ordering = ["-pk"]
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False
    curators_fields: tuple[str, ...] = ("status",)

    class Media:
        css = {"all": ["curation/admin.css"]}

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).visible_to(request.user)  # type: ignore[attr-defined]

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        return ["status", *self.list_filter, SourceFilter]

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        return lookup == "batch" or super().lookup_allowed(lookup, value, request)

    def get_fieldsets(self, request: HttpRequest, obj: Record | None = None) -> list[Any]:
        curation = ["status", *(["origin"] if obj else []), "reason", "seen"]
        if obj and not self.has_change_permission(request, obj):
            curation = curation[:2]
        return [(None, {"fields": self.get_fields(request, obj)}), ("Curation", {"fields": curation})]

    def get_readonly_fields(self, request: HttpRequest, obj: Record | None = None) -> list[Any]:
        return [*self.readonly_fields, "origin", *(() if is_curator(request.user) else self.curators_fields)]

    def get_form(self, request: HttpRequest, obj: Record | None = None, change: bool = False, **kwargs: Any) -> Any:
        form: Any = super().get_form(request, obj, change, **kwargs)
        form.user = request.user
        return form

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field in self.model.links():
            kwargs["queryset"] = db_field.related_model.objects.visible_to(request.user)
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if len(db_field.name) == 1:
            kwargs["label"] = db_field.name
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def has_curate_permission(self, request: HttpRequest) -> bool:
        return is_curator(request.user)

    def has_delete_permission(self, request: HttpRequest, obj: Record | None = None) -> bool:
        own_draft = obj is None or (obj.status == Status.DRAFT and obj.created_by_id == request.user.pk)
        return super().has_delete_permission(request, obj) and (is_curator(request.user) or own_draft)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, Any, Any, Any]:
        """Findings go with their record. A contributor is not shown what else points to theirs."""
        listed, counts, forbidden, protected = super().get_deleted_objects(objs, request)
        forbidden.discard(str(Finding._meta.verbose_name))
        if is_curator(request.user):
            return listed, counts, forbidden, protected
        return [str(record) for record in objs], {}, forbidden, ["Other records"] if protected else []

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"is_curator": is_curator(request.user), **(extra_context or {})})

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.method != "POST":
            return super().changeform_view(request, *args, **kwargs)
        with refusals_shown(request):
            return super().changeform_view(request, *args, **kwargs)
        return redirect(request.get_full_path())

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        record, user = context["original"], user_of(request)
        if record and not is_curator(user):
            context["will_propose"] = record.status == Status.APPROVED
        elif record and hasattr(record, "findings"):
            context["findings"] = record.findings.filter(state=Finding.State.OPEN)
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Record, form: Any, change: bool) -> None:
        outcome = editing.submit(obj, user=user_of(request), reason=form.cleaned_data["reason"])
        vars(request)["proposal"] = outcome if isinstance(outcome, Proposal) else None

    def log_change(self, request: HttpRequest, obj: Record, message: Any) -> Any:
        return None if vars(request).get("proposal") else super().log_change(request, obj, message)

    def response_change(self, request: HttpRequest, obj: Record) -> HttpResponse:
        if proposal := vars(request).get("proposal"):
            messages.success(request, "Your edit is proposed. The record stays as it is until a curator accepts it.")
            return redirect(admin_url(proposal, "change", proposal.pk))
        return super().response_change(request, obj)

    @admin.display(description="Origin")
    def origin(self, record: Record) -> str:
        if record.batch is None:
            return f"Entered by {record.created_by}" if record.created_by else "Built in"
        credit = " ".join(filter(None, (record.batch.credit, record.batch.terms)))
        return format_html("{} {}<br>{}", link(record.batch), record.row, credit)

    @admin.action(description="Approve selected %(verbose_name_plural)s", permissions=["curate"])
    def approve(self, request: HttpRequest, records: QuerySet) -> None:
        with refusals_shown(request):
            done = editing.approve(
                self.chosen(records), user=user_of(request), reason=reason_given(request, "Approved")
            )
            linked = f", and {done.linked} drafts that they point to" if done.linked else ""
            messages.success(request, f"Approved {self.counted(done.approved)}{linked}.")

    @admin.action(description="Reject selected %(verbose_name_plural)s", permissions=["curate"])
    def reject(self, request: HttpRequest, records: QuerySet) -> None:
        count = editing.reject(self.chosen(records), user=user_of(request), reason=reason_given(request, "Rejected"))
        messages.success(request, f"Rejected {self.counted(count)}.")

    def chosen(self, records: QuerySet) -> QuerySet:
        """The selected rows, without the list's joins."""
        return self.model.objects.filter(pk__in=records.order_by().values("pk"))

    def counted(self, count: int) -> str:
        return f"{count:,} {self.opts.verbose_name if count == 1 else self.opts.verbose_name_plural}"
