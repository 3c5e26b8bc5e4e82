"""Lists, shows and changes records, under the rules of `curation.editing`."""

from collections.abc import Mapping
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers, status, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from curation.editing.bulk import require_unchanged
from curation.editing.deleting import StillNeeded, delete
from curation.editing.submitting import UnlikelyValues, edit
from curation.models import Property, Proposal, Record, Status
from partdb.api import record_fields as fields
from partdb.api.access import MayReadOrContribute
from partdb.api.errors import Conflict
from partdb.api.filters import FILTER_BACKENDS
from partdb.api.listing import AfterId, read
from partdb.api.parameters import Reasoned, validated, with_query

_SOLUTE = ("solute", "solute__name", "solute__cas", "solute__inchikey")
_PHASES = ("solvent", "solvent__name", "solvent__wet", "against", "against__name")


class DeletionQuery(Reasoned):
    version = serializers.IntegerField(required=False, min_value=1, help_text="Delete it only if it is still this one.")


class RecordViewSet(viewsets.GenericViewSet):
    permission_classes = [MayReadOrContribute]
    filter_backends = FILTER_BACKENDS
    pagination_class = AfterId
    lookup_value_converter = "int"
    cost = 1
    serializer_class: Any
    filters: tuple[str, ...]
    own_parameters: Mapping[str, serializers.Field] = {
        "status": serializers.ChoiceField(
            Status.values, help_text="Default: approved. Others are shown to their author and to curators."
        )
    }

    def __init_subclass__(cls) -> None:
        cls.queryset = cls.serializer_class.Meta.model.objects.all()
        edited = {200: cls.serializer_class, 202: fields.ProposedSerializer}
        extend_schema_view(partial_update=extend_schema(responses=edited))(cls)

    @property
    def user(self) -> Any:
        return self.request.user

    def get_queryset(self) -> Any:
        return super().get_queryset().visible_to(self.request.user)  # type: ignore[attr-defined]

    def listed(self) -> QuerySet:
        wanted = self.parameter("status") or Status.APPROVED
        if wanted == Status.APPROVED:
            return self.serializer_class.approved().all()
        return self.serializer_class.read(self.get_queryset().filter(status=wanted))

    def parameter(self, name: str) -> Any:
        text = self.request.query_params.get(name)
        return text and read(name, self.own_parameters[name], text)

    def list(self, request: Request) -> Response:
        """The records in the order of their ids. Follow `next` for the rest."""
        page = self.paginate_queryset(self.filter_queryset(self.listed()))
        return self.get_paginated_response(self.serializer_class.plain(page))

    def retrieve(self, request: Request, pk: int) -> Response:
        """One record."""
        row = get_object_or_404(self.serializer_class.read(self.get_queryset()), pk=pk)
        return Response(self.serializer_class.plain([row])[0])

    def create(self, request: Request) -> Response:
        """Add a draft. A curator may send the status `approved`."""
        values = self._values(partial=False)
        values.pop("version", None)
        response = self._submit(self.serializer_class.Meta.model(), values)
        response.status_code = status.HTTP_201_CREATED
        return response

    def partial_update(self, request: Request, pk: int) -> Response:
        """Edit, sending the `version` that you read. A contributor's edit to an approved record becomes a proposal."""
        record, values = get_object_or_404(self.get_queryset(), pk=pk), self._values(partial=True)
        if "version" not in values:
            raise serializers.ValidationError({"version": "Send the version that you read, so that no edit is lost."})
        return self._submit(record, values)

    @extend_schema(parameters=[DeletionQuery])
    def destroy(self, request: Request, pk: int) -> Response:
        """Delete a draft of your own. A curator may delete any record that no other points to."""
        record = get_object_or_404(self.get_queryset(), pk=pk)
        asked = validated(DeletionQuery, with_query(request))
        record.version = asked.get("version", record.version)
        try:
            with transaction.atomic():
                require_unchanged([record])
                delete(type(record).objects.filter(pk=pk), user=self.user, reason=asked.get("reason", ""))
        except StillNeeded as error:
            raise Conflict(error.message) from None
        return Response(status=status.HTTP_204_NO_CONTENT)

    def _values(self, partial: bool) -> dict[str, Any]:
        serializer = self.get_serializer(data=self.request.data, partial=partial)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def _submit(self, record: Record, values: dict[str, Any]) -> Response:
        reason, confirmed = values.pop("reason", ""), values.pop("confirm_unlikely", False)
        try:
            result = edit(record, values, user=self.user, reason=reason, confirmed=confirmed)
        except UnlikelyValues as error:
            advice = {"confirm_unlikely": ["If these values are right, send this as true."]}
            raise serializers.ValidationError({**error.message_dict, **advice}) from None
        except IntegrityError:
            raise Conflict("Such a record is there already.") from None
        if isinstance(result, Proposal):
            proposed = {"proposal": result.pk, "before": result.before, "after": result.after}
            return Response(proposed, status.HTTP_202_ACCEPTED)
        return self.retrieve(self.request, result.pk)


class SoluteViewSet(RecordViewSet):
    serializer_class = fields.SoluteSerializer
    filters = ("id", "name", "synonyms", "cas", "other_id", "smiles", "inchikey", "is_salt", "verification")


class DescriptorSetViewSet(RecordViewSet):
    serializer_class = fields.DescriptorSetSerializer
    filters = ("id", *_SOLUTE, "E", "S", "A", "B", "V", "L", "method", "split", "reference")


class SolventViewSet(RecordViewSet):
    serializer_class = fields.SolventSerializer
    filters = ("id", "name", "kind", "wet", "state", "compound", "compound__cas", "compound__inchikey")


class SystemViewSet(RecordViewSet):
    serializer_class = fields.SystemSerializer
    filters = ("id", "name", *_PHASES, "form", "n", "rmse", "temperature", "reference")
    own_parameters = {
        **RecordViewSet.own_parameters,
        "is_enthalpy": serializers.BooleanField(help_text="List the enthalpy equations in place of those for log K."),
    }

    def listed(self) -> QuerySet:
        return super().listed().filter(is_enthalpy=bool(self.parameter("is_enthalpy")))


class MeasurementViewSet(RecordViewSet):
    serializer_class = fields.MeasurementSerializer
    filters = (
        "id",
        *_SOLUTE,
        *_PHASES,
        "value",
        "temperature",
        "ph",
        "site",
        "origin",
        "outlier",
        "confirmed",
        "split",
        "reference",
        "batch__source",
    )
    own_parameters = {
        **RecordViewSet.own_parameters,
        "property": serializers.CharField(
            help_text="A key. log_kow and its like give their two phases, either way round."
        ),
    }

    def listed(self) -> QuerySet:
        if not (key := self.parameter("property")):
            return super().listed()
        if not (known := Property.objects.filter(key=key).first()):
            raise serializers.ValidationError({"property": "There is no such property. See properties/."})
        if not known.solvent_id:
            return super().listed().filter(property=known)
        one, other = known.solvent_id, known.against_id
        return super().listed().filter(Q(solvent=one, against=other) | Q(solvent=other, against=one), property=None)


class ReferenceViewSet(RecordViewSet):
    serializer_class = fields.ReferenceSerializer
    filters = ("id", "citation", "doi", "year")
