"""Command-line options, made from declared inputs."""

import re
from argparse import ArgumentParser
from collections.abc import Mapping
from typing import Any

from predictions.predictor.inputs import Input, build, inputs
from predictions.predictor.predicted import PredictionError


def add_inputs(parser: ArgumentParser, question: type) -> None:
    # Before Python 3.13, argparse takes a value such as -10C for an option.
    parser._negative_number_matcher = re.compile(r"-\.?\d")
    for each in inputs(question):
        flag, help_text = _flag(each), f"{each.label}. {each.help}" + " Repeat it for several." * each.repeats
        if each.default is False:
            parser.add_argument(flag, action="store_true", help=help_text)
        elif each.kind is bool:
            parser.add_argument(flag, action="append", choices=["yes", "no"], help=help_text)
        else:
            parser.add_argument(flag, action="append", help=help_text)


def question_from_options(question: type, options: Mapping[str, Any]) -> Any:
    """Raises PredictionError for an option that is given twice and takes one value."""
    values = {}
    for each in inputs(question):
        given = options[each.name]
        if isinstance(given, list) and not each.repeats:
            if len(given) > 1:
                raise PredictionError(f"{_flag(each)} is given twice. It takes one value.")
            given = given[0]
        values[each.name] = {"yes": True, "no": False}.get(given, given) if each.kind is bool else given
    return build(question, values)


def _flag(asked: Input) -> str:
    return f"--{asked.name.replace('_', '-')}"
