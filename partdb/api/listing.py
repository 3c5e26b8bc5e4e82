"""Pages that stay put, and the other parameters of a list that are no filters."""

from collections.abc import Mapping
from typing import Any

from rest_framework import serializers
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from partdb.api.parameters import LARGEST_ID, Number

PAGE = 50
MAX_PAGE = 1000
PAGING: Mapping[str, serializers.Field] = {
    "limit": serializers.IntegerField(min_value=1, max_value=MAX_PAGE, help_text=f"Default: {PAGE}."),
    "after": serializers.IntegerField(min_value=0, max_value=LARGEST_ID, help_text="The last id of the page before."),
    "count": serializers.BooleanField(help_text="Also count all the matches, which takes longer."),
}
_TYPES = {serializers.BooleanField: "boolean", serializers.IntegerField: "integer", Number: "number"}


class AfterId(BasePagination):
    """Pages go by id, so records added or removed meanwhile make none of the others repeat or vanish."""

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        query = request.query_params
        asked = {name: read(name, reader, query[name]) for name, reader in PAGING.items() if query.get(name)}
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
        return openapi_parameters(PAGING)


def read(name: str, reader: serializers.Field, text: str) -> Any:
    try:
        return reader.run_validation(text)
    except serializers.ValidationError as error:
        raise serializers.ValidationError({name: error.detail}) from None


def openapi_parameters(readers: Mapping[str, serializers.Field]) -> list[dict[str, Any]]:
    def schema(reader: serializers.Field) -> dict[str, Any]:
        limits = {"minimum": getattr(reader, "min_value", None), "maximum": getattr(reader, "max_value", None)}
        limits["enum"] = list(getattr(reader, "choices", ())) or None
        return {"type": _TYPES.get(type(reader), "string")} | {key: at for key, at in limits.items() if at is not None}

    return [
        {"name": name, "in": "query", "description": reader.help_text or "", "schema": schema(reader)}
        for name, reader in readers.items()
    ]
