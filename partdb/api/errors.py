"""Every refusal has one shape: `error` says it in words, and `fields` says it for each field at fault."""

from collections.abc import Iterator
from typing import Any

from django.core import exceptions as django
from django.http import Http404
from rest_framework import exceptions, serializers, views
from rest_framework.response import Response

from curation.chemistry.structures import StructureError
from curation.models import EditConflict
from curation.tables import ReadError
from curation.tables.writing import WriteError
from predictions.predictor.predicted import PredictionError
from predictions.search.engine import SearchError
from predictions.serving.live import NoSuchSnapshot
from predictions.snapshots.parts import SnapshotError

_GENERAL = (django.NON_FIELD_ERRORS, "non_field_errors")


class Conflict(exceptions.APIException):
    status_code = 409


class ErrorSerializer(serializers.Serializer):
    error = serializers.CharField()

    def get_fields(self) -> dict[str, serializers.Field]:
        by_field = serializers.DictField(child=serializers.ListField(child=serializers.CharField()), required=False)
        return super().get_fields() | {"fields": by_field}


def respond(error: Exception, context: Any) -> Response | None:
    response = views.exception_handler(error := _as_api_error(error), context)
    if response is None:
        return None
    if not isinstance(error, exceptions.ValidationError):
        response.data = {"error": _encodable(response.data["detail"])}
        return response
    fields: dict[str, list[str]] = {}
    for field, message in _flattened(error.detail):
        fields.setdefault(_encodable(field), []).append(_encodable(message))
    told = [f"{field}: {text}" if field else text for field, texts in fields.items() for text in texts]
    response.data = {"error": " ".join(told[:10]), "fields": {field: fields[field] for field in fields if field}}
    return response


def _as_api_error(error: Exception) -> Exception:
    match error:
        case django.ValidationError():
            return exceptions.ValidationError(serializers.as_serializer_error(error))
        case Http404():
            return exceptions.NotFound()
        case NoSuchSnapshot():
            return exceptions.NotFound(str(error))
        case EditConflict() | SnapshotError():
            return Conflict(str(error))
        case PredictionError() | ReadError() | SearchError() | StructureError() | WriteError():
            return exceptions.ParseError(str(error))
    return error


def _flattened(detail: Any, field: str = "") -> Iterator[tuple[str, str]]:
    """Each message with the path of its field, such as `values.2.log_k`."""
    if isinstance(detail, str):
        yield field, detail
        return
    for key, inner in detail.items() if isinstance(detail, dict) else enumerate(detail):
        is_same_field = key in _GENERAL or (isinstance(detail, list) and isinstance(inner, str))
        yield from _flattened(inner, field if is_same_field else f"{field}.{key}".lstrip("."))


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
