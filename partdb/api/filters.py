"""Filters on lists, such as `value__gte=2` or `solute__name__icontains=chlor`."""

from functools import cache
from typing import Any

import django_filters
from django import forms
from django.db import models
from django_filters.rest_framework import DjangoFilterBackend, FilterSet
from django_filters.utils import get_model_field
from rest_framework import serializers
from rest_framework.filters import BaseFilterBackend
from rest_framework.request import Request

from partdb.api.listing import PAGING, openapi_parameters
from partdb.api.parameters import LARGEST_ID, given, refuse_unknown

MAX_CHOICES = 1000


class _Flag(django_filters.BooleanFilter):
    """django-filter's own passes over a value that it cannot read, and would answer another question."""

    class field_class(forms.Field):
        def to_python(self, value: Any) -> bool | None:
            try:
                return serializers.BooleanField().run_validation(value) if value else None
            except serializers.ValidationError:
                raise forms.ValidationError("Must be a valid boolean.") from None


class _Whole(django_filters.NumberFilter):
    """An id is not looked up, since a refusal would tell which drafts exist."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, min_value=0, max_value=LARGEST_ID, **kwargs)

    field_class = forms.IntegerField


class _Real(django_filters.NumberFilter):
    field_class = forms.FloatField


class _Filters(FilterSet):
    def __init__(self, data: Any = None, *args: Any, **kwargs: Any) -> None:
        # A FilterSet copies every filter that it has, which would take longer than the query.
        every: dict[str, Any] = vars(type(self))["base_filters"]
        self.base_filters = {name: each for name, each in every.items() if name in (data or ())}
        super().__init__(data, *args, **kwargs)

    @classmethod
    def filter_for_lookup(cls, field: models.Field, lookup_type: str) -> tuple[type, dict[str, Any]]:
        kind, options = (_Flag, {}) if lookup_type == "isnull" else _filter_for(field)[:2]
        return (type("In", (django_filters.BaseInFilter, kind), {}) if lookup_type == "in" else kind), options


def _filter_for(field: models.Field) -> tuple[type, dict[str, Any], tuple[str, ...]]:
    """Return the kind of filter for a column, its options, and the lookups that it offers beside `exact`."""
    if field.choices:
        return django_filters.ChoiceFilter, {"choices": field.choices, "empty_label": None}, ("in",)
    if field.is_relation or field.primary_key:
        return _Whole, {}, ("in",)
    if isinstance(field, models.BooleanField):
        return _Flag, {}, ()
    if isinstance(field, models.FloatField | models.IntegerField):
        return (_Real if isinstance(field, models.FloatField) else _Whole), {}, ("gt", "gte", "lt", "lte")
    return django_filters.CharFilter, {"max_length": 2000}, ("iexact", "icontains", "istartswith", "in")


@cache
def _filterset(model: type[models.Model], paths: tuple[str, ...]) -> type[FilterSet]:
    columns = {path: get_model_field(model, path) for path in paths}
    lookups = {path: ["exact", *_filter_for(field)[2], *["isnull"] * field.null] for path, field in columns.items()}
    return type(
        f"{model.__name__}Filters", (_Filters,), {"Meta": type("Meta", (), {"model": model, "fields": lookups})}
    )


class Lookups(DjangoFilterBackend):
    """Filters on the paths in the view's `filters`. The view reads those in `own_parameters` itself."""

    def get_filterset_class(self, view: Any, queryset: Any = None) -> type[FilterSet]:
        return _filterset(view.queryset.model, view.filters)

    def filter_queryset(self, request: Request, queryset: Any, view: Any) -> Any:
        query = given(request.query_params)
        refuse_unknown(query, {*self.get_filterset_class(view).base_filters, *PAGING, *view.own_parameters})
        for name, text in query.items():
            if name.endswith("__in") and text.count(",") >= MAX_CHOICES:
                raise serializers.ValidationError({name: f"Give at most {MAX_CHOICES} values."})
        return super().filter_queryset(request, queryset, view)


class OwnParameters(BaseFilterBackend):
    """Only lists a view's `own_parameters` in the schema."""

    def filter_queryset(self, request: Request, queryset: Any, view: Any) -> Any:
        return queryset

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        return openapi_parameters(view.own_parameters)


FILTER_BACKENDS = [Lookups, OwnParameters]
