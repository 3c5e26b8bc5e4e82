"""Loads a file of records, as admin's import does."""

from typing import Any

from django.http.response import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from curation.importing import requests
from curation.importing.options import Options
from curation.jobs.waiting import reason_for_waiting
from curation.models import ImportBatch
from partdb.api.access import MayContribute
from partdb.api.downloads import attachment, file_responses
from partdb.api.listing import AfterId
from partdb.api.parameters import Reasoned, Strict, validated, with_query


def _text(help_text: str = "") -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, max_length=2000, help_text=help_text)


class Confirmation(Strict):
    approve = serializers.BooleanField(
        default=None, allow_null=True, help_text="Curators only. The default is what the upload asked for."
    )


class NewImport(Strict):
    file = serializers.FileField()
    approve = serializers.BooleanField(default=False, help_text="Curators only. Otherwise the rows become drafts.")
    preview = serializers.BooleanField(default=False, help_text="Store nothing until the import is confirmed.")
    reference = _text("For the rows that cite none.")
    property = _text("The key of the property that the values are of.")
    unit, solvent, against = (_text("For the rows that give none.") for _ in range(3))
    sheet, encoding, credit, terms = (_text() for _ in range(4))
    replace = serializers.BooleanField(
        default=False, help_text="A row corrects the value that its reference has on record."
    )
    confirm_unlikely = serializers.BooleanField(
        default=False, help_text="Store values that their quantities seldom take."
    )


class ImportSerializer(serializers.ModelSerializer):
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="How many rows had each outcome.")
    summary = serializers.DictField(help_text="How the columns were read, and the first rows of each outcome.")
    waiting = serializers.SerializerMethodField(help_text="What the import is waiting for, if it is queued.")

    class Meta:
        model = ImportBatch
        fields = [
            *("id", "source", "file_name", "action", "approve", "state", "progress", "step", "waiting", "error"),
            *("counts", "summary", "created_at", "imported_at", "undone_at"),
        ]

    def get_waiting(self, batch: ImportBatch) -> str:
        return reason_for_waiting(batch)


class Imports(viewsets.ReadOnlyModelViewSet):
    """Your own imports, and those of published sources. A curator sees everyone's."""

    queryset = ImportBatch.objects.none()
    serializer_class = ImportSerializer
    permission_classes = [MayContribute]
    parser_classes = [MultiPartParser]
    pagination_class = AfterId
    lookup_value_converter = "int"

    @property
    def user(self) -> Any:
        return self.request.user

    def get_queryset(self) -> Any:
        return requests.visible_batches(self.user)

    @extend_schema(request=NewImport, responses={202: ImportSerializer})
    def create(self, request: Request) -> Response:
        """Queue a file. Ask for the import by its id until `state` is `done` or `failed`."""
        asked = validated(NewImport, with_query(request))
        file, approve, preview = (asked.pop(name) for name in ("file", "approve", "preview"))
        return _queued(
            requests.submit_file(file, user=self.user, options=Options(**asked), approve=approve, preview=preview)
        )

    @extend_schema(request=None, parameters=[Confirmation], responses={202: ImportSerializer})
    @action(detail=True, methods=["post"])
    def confirm(self, request: Request, pk: int) -> Response:
        """Import what was previewed."""
        batch, approve = self.get_object(), validated(Confirmation, request.query_params)["approve"]
        requests.confirm(batch, user=self.user, approve=batch.approve if approve is None else approve)
        return _queued(batch)

    @extend_schema(request=None, parameters=[Reasoned], responses={202: ImportSerializer})
    @action(detail=True, methods=["post"])
    def approve(self, request: Request, pk: int) -> Response:
        """Approve every draft that the import made."""
        requests.approve_batch(batch := self.get_object(), user=self.user, **validated(Reasoned, request.query_params))
        return _queued(batch)

    @extend_schema(request=None, parameters=[Reasoned], responses={202: ImportSerializer})
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, pk: int) -> Response:
        """Take back everything that the import stored. `summary.left` then says what had to stay, and
        `summary.edited` which of the deleted records people had edited.
        """
        requests.undo_batch(batch := self.get_object(), user=self.user, **validated(Reasoned, request.query_params))
        return _queued(batch)

    @extend_schema(responses=file_responses(".csv"))
    @action(detail=True)
    def refused(self, request: Request, pk: int) -> HttpResponseBase:
        """The rows that were left out, each with its reason."""
        if not (batch := self.get_object()).refusals:
            raise NotFound("This import has no refused rows.")
        return attachment(batch.refusals.open("rb"), f"refused-{pk}", ".csv")


def _queued(batch: ImportBatch) -> Response:
    return Response(ImportSerializer(batch).data, status.HTTP_202_ACCEPTED)
