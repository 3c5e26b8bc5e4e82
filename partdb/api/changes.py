"""Proposals and change sets: what waits for a curator, and what can be undone."""

from collections.abc import Callable
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from curation.editing import proposals, undoing
from curation.models import ChangeSet, Proposal
from partdb.api.access import MayContribute
from partdb.api.filters import FILTER_BACKENDS
from partdb.api.listing import AfterId
from partdb.api.parameters import Reasoned, validated


class ProposalSerializer(serializers.ModelSerializer):
    kind = serializers.CharField(source="record_type.model", help_text="Of the record.")
    created_by = serializers.CharField(source="author")
    before, after = serializers.DictField(), serializers.DictField()

    class Meta:
        model = Proposal
        fields = [
            *("id", "kind", "record_id", "title", "before", "after", "reason", "batch"),
            *("created_by", "created_at", "state", "reply"),
        ]


class ChangeSetSerializer(serializers.ModelSerializer):
    user = serializers.CharField(source="user.username", allow_null=True)

    class Meta:
        model = ChangeSet
        fields = ["id", "kind", "title", "summary", "reason", "user", "created_at", "batch", "undone"]


class _OwnOrAll(viewsets.ReadOnlyModelViewSet):
    permission_classes = [MayContribute]
    filter_backends = FILTER_BACKENDS
    pagination_class = AfterId
    lookup_value_converter = "int"
    own_parameters: dict[str, serializers.Field] = {}

    @property
    def user(self) -> Any:
        return self.request.user

    def get_object(self) -> Any:
        return get_object_or_404(self.get_queryset(), pk=self.kwargs["pk"])

    def reason(self) -> str:
        return validated(Reasoned, self.request.query_params).get("reason", "")


def _decision(answer: type[serializers.Serializer]) -> Callable[[Any], Any]:
    described = extend_schema(request=None, parameters=[Reasoned], responses=answer)
    return lambda method: described(action(detail=True, methods=["post"])(method))


class Proposals(_OwnOrAll):
    """Your own proposals. A curator sees everyone's."""

    queryset = Proposal.objects.none()
    serializer_class = ProposalSerializer
    filters = ("id", "state", "record_id")

    def get_queryset(self) -> Any:
        return proposals.visible_proposals(self.user).select_related("record_type", "created_by")

    @_decision(ProposalSerializer)
    def accept(self, request: Request, pk: int) -> Response:
        """Apply the proposal. Curators only."""
        return self._decide(proposals.accept)

    @_decision(ProposalSerializer)
    def decline(self, request: Request, pk: int) -> Response:
        """Turn the proposal down. Curators only."""
        return self._decide(proposals.decline)

    @_decision(ProposalSerializer)
    def withdraw(self, request: Request, pk: int) -> Response:
        """Take back a proposal of your own."""
        return self._decide(proposals.withdraw)

    def _decide(self, decide: Callable[..., None]) -> Response:
        decide(self.get_object(), user=self.user, reply=self.reason())
        return Response(ProposalSerializer(self.get_object()).data)


class ChangeSets(_OwnOrAll):
    """What each of your actions changed. A curator sees everyone's."""

    queryset = ChangeSet.objects.none()
    serializer_class = ChangeSetSerializer
    filters = ("id", "kind", "undone")

    def get_queryset(self) -> Any:
        return undoing.visible_change_sets(self.user).select_related("user")

    @_decision(ChangeSetSerializer)
    def undo(self, request: Request, pk: int) -> Response:
        """Put back all that the change changed, or else nothing. The answer is the undo's own change."""
        return Response(ChangeSetSerializer(undoing.undo(self.get_object(), user=self.user, reason=self.reason())).data)
