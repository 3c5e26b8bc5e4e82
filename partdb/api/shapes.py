"""Serializers made from dataclasses, so that inputs and results are each declared once."""

from dataclasses import is_dataclass
from enum import StrEnum
from functools import cache
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework_dataclasses.serializers import DataclassSerializer

from partdb.api.parameters import Number, Strict
from predictions.predictor.inputs import Input, Kelvin, build, inputs

MOST_REPEATS = 100

_FIELDS: dict[type, Any] = {
    str: serializers.CharField,
    Kelvin: serializers.CharField,
    float: Number,
    int: serializers.IntegerField,
    bool: serializers.BooleanField,
}


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]})
class OneOrMore(serializers.ListField):
    child = serializers.CharField(allow_blank=True)

    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value([data] if isinstance(data, str) else data)


def repeatable(question: type) -> list[str]:
    return [each.name for each in inputs(question) if each.repeats]


@cache
def question_serializer(question: type, base: type[Strict] = Strict, suffix: str = "") -> type[Strict]:
    return type(question.__name__ + suffix, (base,), {each.name: _input_field(each) for each in inputs(question)})


def question_from(question: type, validated: dict[str, Any]) -> Any:
    """The question, from data that may hold other parameters too."""
    return build(question, {each.name: validated.get(each.name) for each in inputs(question)})


@cache
def result_serializer(result: type) -> type[serializers.Serializer]:
    """Only for the schema: the renderer writes dataclasses itself."""
    return type(result.__name__, (DataclassSerializer,), {"Meta": type("Meta", (), {"dataclass": result})})


def _input_field(asked: Input) -> serializers.Field:
    options: dict[str, Any] = {"help_text": f"{asked.label}. {asked.help}".strip(), "required": asked.required}
    if asked.repeats:
        return OneOrMore(max_length=MOST_REPEATS, **options)
    if asked.many:
        child = question_serializer(asked.kind)() if is_dataclass(asked.kind) else serializers.CharField()
        options |= {"min_length": asked.minimum, "max_length": asked.maximum}
        return serializers.ListField(child=child, **options)
    if asked.default is not None:
        options["default"] = str(asked.default) if isinstance(asked.default, StrEnum) else asked.default
    if asked.minimum is not None:
        options |= {"min_value": asked.minimum, "max_value": asked.maximum}
    if asked.kind in (str, Kelvin):
        options |= {"allow_blank": not asked.required, "trim_whitespace": False}
    return _field(asked.kind, allow_null=not asked.required and asked.default is None, **options)


def _field(kind: Any, **options: Any) -> serializers.Field:
    if issubclass(kind, StrEnum):
        return serializers.ChoiceField([member.value for member in kind], **options)
    return _FIELDS[kind](**options)
