"""A calculator's inputs, declared once as a dataclass. The web forms and the API's parameters are made from it."""

import math
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields, is_dataclass
from enum import StrEnum
from functools import cache
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from predictions.predictor.answers import PredictionError


@dataclass(frozen=True)
class Input:
    name: str
    kind: type
    """str, float, int, bool, a StrEnum or, for `many`, a dataclass of inputs."""
    label: str
    help: str
    required: bool
    default: Any
    minimum: float | None
    maximum: float | None
    """These bound a number, or how many rows a list has."""
    many: bool


def ask(label: str, help: str = "", *, default: Any = MISSING, within: tuple[float, float] | None = None) -> Any:
    """A field of a question."""
    return field(default=default, metadata={"label": label, "help": help, "within": within or (None, None)})


@cache
def inputs(question: type) -> tuple[Input, ...]:
    """The required inputs first, and otherwise in the order of their declaration, a class's own before its base's."""
    hints, found = get_type_hints(question), []
    for each in sorted(fields(question), key=lambda each: each.name not in question.__annotations__):
        kind, about = hints[each.name], each.metadata
        many = get_origin(kind) is tuple
        if many or isinstance(kind, UnionType):
            kind = next(part for part in get_args(kind) if part is not NoneType)
        required = each.default is MISSING
        default = None if required else each.default
        low, high = about["within"]
        found.append(Input(each.name, kind, about["label"], about["help"], required, default, low, high, many))
    return tuple(sorted(found, key=lambda each: not each.required))


@dataclass(frozen=True, kw_only=True)
class Asked:
    """Holds its inputs to their bounds, whichever door they came through."""

    def __post_init__(self) -> None:
        question: type = type(self)
        for each in inputs(question):
            value = getattr(self, each.name)
            if value is None or each.minimum is None or each.maximum is None:
                continue
            if not each.minimum <= (len(value) if each.many else value) <= each.maximum:
                what = "rows" if each.many else "as the value"
                raise PredictionError(f"{each.label}: give between {each.minimum:g} and {each.maximum:g} {what}.")


def build(question: type, values: Mapping[str, Any]) -> Any:
    """The question from plain values: text for an enum, and a list of mappings for rows."""
    arguments = {name: value for name, value in values.items() if value is not None}
    for each in inputs(question):
        if each.name in arguments and each.many:
            rows = arguments[each.name]
            arguments[each.name] = tuple(build(each.kind, row) if isinstance(row, Mapping) else row for row in rows)
        elif each.name in arguments and issubclass(each.kind, StrEnum):
            arguments[each.name] = each.kind(arguments[each.name])
    return question(**arguments)


def read_rows(asked: Input, text: str) -> tuple[Any, ...]:
    """The rows of a list that was typed or pasted, one on each line, with tabs or semicolons between the cells."""
    lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    if not is_dataclass(asked.kind):
        return tuple(line for _, line in lines)
    rows = []
    for number, line in lines:
        try:
            rows.append(_read_row(asked.kind, [cell.strip() for cell in line.replace("\t", ";").split(";")]))
        except PredictionError as error:
            raise PredictionError(f"{asked.label}, line {number}: {error}") from None
    return tuple(rows)


def _read_row(kind: type, cells: list[str]) -> object:
    columns = inputs(kind)
    given = {column: cell for column, cell in zip(columns, cells, strict=False) if cell}
    if len(cells) > len(columns) or any(column.required and column not in given for column in columns):
        raise PredictionError(f"write “{'; '.join(column.label for column in columns)}”.")
    return kind(**{column.name: _number(cell) if column.kind is float else cell for column, cell in given.items()})


def _number(cell: str) -> float:
    try:
        number = float(cell.replace("−", "-"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise PredictionError(f"“{cell}” is not a number. Write decimals with a point.")
    return number
