"""Filters, such as `value__gte=2` or `solute__name__icontains=chlor`, and pages that stay put."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.db import models
from rest_framework import serializers
from rest_framework.filters import BaseFilterBackend
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from partdb.api.parameters import LARGEST_ID, Number, given, refuse_unknown

PAGE, MAX_PAGE, MAX_CHOICES = 50, 1000, 1000
_PAGING: Mapping[str, serializers.Field] = {
    "limit": serializers.IntegerField(min_value=1, max_value=MAX_PAGE, help_text=f"Default: {PAGE}."),
    "after": serializers.IntegerField(min_value=0, max_value=LARGEST_ID, help_text="The last id of the page before."),
    "count": serializers.BooleanField(help_text="Also count all the matches, which takes longer."),
}
_TYPES = {serializers.BooleanField: "boolean", serializers.IntegerField: "integer", Number: "number"}


@dataclass(frozen=True)
class _Filter:
    reader: serializers.Field
    many: bool = False


class Lookups(BaseFilterBackend):
    """Filters on the paths in the view's `filters`. The view reads those in `own_parameters` itself."""

    def filter_queryset(self, request: Request, queryset: Any, view: Any) -> Any:
        filters, query = _filters(queryset.model, view.filters), given(request.query_params)
        refuse_unknown(query, {*filters, *_PAGING, *view.own_parameters})
        conditions = {}
        for name in query.keys() & filters.keys():
            each = filters[name]
            texts = query[name].split(",") if each.many else [query[name]]
            if len(texts) > MAX_CHOICES:
                raise serializers.ValidationError({name: f"Give at most {MAX_CHOICES} values."})
            values = [read(name, each.reader, text) for text in texts]
            conditions[name] = values if each.many else values[0]
        return queryset.filter(**conditions)

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        filters = _filters(view.queryset.model, view.filters)
        listed = serializers.CharField(help_text="Values with commas between them.")
        return _parameters(
            {name: listed if each.many else each.reader for name, each in filters.items()} | view.own_parameters
        )


class AfterId(BasePagination):
    """Pages go by id, so records added or removed meanwhile make none of the others repeat or vanish."""

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        query = request.query_params
        asked = {name: read(name, reader, query[name]) for name, reader in _PAGING.items() if query.get(name)}
        limit, key = asked.get("limit", PAGE), queryset.model._meta.pk.name
        later = queryset.filter(pk__gt=asked["after"]) if "after" in asked else queryset
        rows = list(later.order_by("pk")[: limit + 1])
        self.next = None
        if len(rows) > limit:
            last = rows[limit - 1][key] if isinstance(rows[0], dict) else rows[limit - 1].pk
            self.next = replace_query_param(request.build_absolute_uri(), "after", last)
        self.count = queryset.count() if asked.get("count") else None if self.next or "after" in asked else len(rows)
        return rows[:limit]

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"count": self.count, "next": self.next, "results": data})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        count = {"type": "integer", "nullable": True, "description": "Given if asked for, or if there is one page."}
        properties = {"count": count, "next": {"type": "string", "nullable": True}, "results": schema}
        return {"type": "object", "required": list(properties), "properties": properties}

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        return _parameters(_PAGING)


def read(name: str, reader: serializers.Field, text: str) -> Any:
    try:
        return reader.run_validation(text)
    except serializers.ValidationError as error:
        raise serializers.ValidationError({name: error.detail}) from None


@cache
def _filters(model: type[models.Model], paths: tuple[str, ...]) -> dict[str, _Filter]:
    filters = {}
    for path in paths:
        owner: Any = model
        for name in path.split("__"):
            field = owner._meta.get_field(name)
            owner = field.related_model
        reader, lookups = _reader(field)
        filters[path] = _Filter(reader)
        filters |= {f"{path}__{lookup}": _Filter(reader, many=lookup == "in") for lookup in lookups}
        if field.null:
            filters[f"{path}__isnull"] = _Filter(serializers.BooleanField())
    return filters


def _reader(field: models.Field) -> tuple[serializers.Field, tuple[str, ...]]:
    whole, comparisons = serializers.IntegerField(min_value=0, max_value=LARGEST_ID), ("gt", "gte", "lt", "lte")
    if field.choices:
        return serializers.ChoiceField([value for value, _ in field.choices]), ("in",)
    if field.is_relation or field.primary_key:
        return whole, ("in",)
    if isinstance(field, models.BooleanField):
        return serializers.BooleanField(), ()
    if isinstance(field, models.FloatField | models.IntegerField):
        return (Number() if isinstance(field, models.FloatField) else whole), comparisons
    return serializers.CharField(max_length=2000), ("iexact", "icontains", "istartswith", "in")


def _parameters(readers: Mapping[str, serializers.Field]) -> list[dict[str, Any]]:
    def schema(reader: serializers.Field) -> dict[str, Any]:
        limits = {"minimum": getattr(reader, "min_value", None), "maximum": getattr(reader, "max_value", None)}
        limits["enum"] = list(getattr(reader, "choices", ())) or None
        return {"type": _TYPES.get(type(reader), "string")} | {key: at for key, at in limits.items() if at is not None}

    return [
        {"name": name, "in": "query", "description": reader.help_text or "", "schema": schema(reader)}
        for name, reader in readers.items()
    ]
