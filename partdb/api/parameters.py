"""Reads a request's parameters. A misspelt one is refused: ignoring it would answer another question."""

import math
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from django.http import QueryDict
from rest_framework import serializers
from rest_framework.request import Request

from curation.domain.errors import quoted
from predictions.methods.catalogue import DEFAULT_METHOD, METHODS

LARGEST_ID = 2**63 - 1


class Number(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        if isinstance(data, bool) or not math.isfinite(number := super().to_internal_value(data)):
            self.fail("invalid")
        return number


class Strict(serializers.Serializer):
    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping):
            refuse_unknown(data, self.fields)
        return super().to_internal_value(data)


class Reasoned(Strict):
    reason = serializers.CharField(required=False, max_length=2000, help_text="For the history.")


class SnapshotQuery(Strict):
    snapshot = serializers.IntegerField(
        required=False, min_value=0, max_value=2**31 - 1, help_text="Default: the live one."
    )


class PredictorQuery(SnapshotQuery):
    method = serializers.ChoiceField(list(METHODS), default=DEFAULT_METHOD)


def refuse_unknown(given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            near = get_close_matches(name[:100], known, n=1)
            advice = f"Did you mean {near[0]}?" if near else "See /api/v1/docs/."
            raise serializers.ValidationError({"non_field_errors": [f"There is no parameter {quoted(name)}. {advice}"]})


def given(query: QueryDict, repeatable: Collection[str] = ()) -> dict[str, Any]:
    """A query string or a form, less its empty values. A parameter that may be repeated gives a list."""
    if repeated := [name for name, values in query.lists() if len(values) > 1 and name not in repeatable]:
        raise serializers.ValidationError(f"The parameter {quoted(repeated[0])} is given twice.")
    lists = {name: [value for value in values if value != ""] for name, values in query.lists()}
    return {name: values if name in repeatable else values[0] for name, values in lists.items() if values}


def validated(serializer: type[serializers.Serializer], data: Any) -> dict[str, Any]:
    reader = serializer(data=given(data) if isinstance(data, QueryDict) else data)
    reader.is_valid(raise_exception=True)
    return dict(reader.validated_data)


def with_query(request: Request, body: Any = None, repeatable: Collection[str] = ()) -> dict[str, Any]:
    """A POST's fields, which may also stand in its query string."""
    body = request.data if body is None else body
    if not isinstance(body, dict):
        raise serializers.ValidationError("The body must be a JSON object.")
    body, query = (
        given(body, repeatable) if isinstance(body, QueryDict) else body,
        given(request.query_params, repeatable),
    )
    if both := query.keys() & body.keys():
        raise serializers.ValidationError(f"The parameter {quoted(min(both))} is given twice.")
    return query | body
