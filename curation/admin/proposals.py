from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from curation import editing
from curation.admin.display import changes, link, refusals_shown, user_of
from curation.admin.queues import QueueAdmin, state_filter
from curation.admin.records import reason_given
from curation.models import Proposal
from curation.roles import is_curator


@admin.register(Proposal)
class ProposalAdmin(QueueAdmin):
    actions = ["accept", "decline"]
    list_display = ["title", "edited", "reason", "created_by", "created_at", "state"]
    list_filter = [state_filter(Proposal.State)]
    list_title = "Proposed edits"
    list_select_related = ["created_by"]
    search_fields = ["title", "reason"]
    template = "admin/curation/proposal.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        proposals = super().get_queryset(request)
        return proposals if is_curator(request.user) else proposals.filter(created_by=request.user)

    def edited(self, proposal: Proposal) -> str:
        return ", ".join(name.removesuffix("_id") for name in proposal.after)

    def evidence(self, request: HttpRequest, proposal: Proposal) -> dict[str, Any]:
        model: Any = proposal.record_type.model_class()
        return {
            "record": link(proposal.record, proposal.title) if proposal.record else f"{proposal.title} (deleted)",
            "changes": changes(model, proposal.before, proposal.after, user_of(request)),
        }

    def decide(self, request: HttpRequest, proposal: Proposal) -> HttpResponse:
        action = self.accept if request.POST.get("choice") == "accept" else self.decline
        action(request, Proposal.objects.filter(pk=proposal.pk))
        return redirect(request.path)

    @admin.action(description="Accept selected proposals", permissions=["curate"])
    def accept(self, request: HttpRequest, proposals: QuerySet) -> None:
        for proposal in proposals.order_by("pk"):
            with refusals_shown(request):
                editing.accept(proposal, user=user_of(request), reply=reason_given(request))
                messages.success(request, f"Accepted: {proposal}.")

    @admin.action(description="Decline selected proposals", permissions=["curate"])
    def decline(self, request: HttpRequest, proposals: QuerySet) -> None:
        for proposal in proposals.order_by("pk"):
            with refusals_shown(request):
                editing.decline(proposal, user=user_of(request), reply=reason_given(request))
                messages.success(request, f"Declined: {proposal}.")
