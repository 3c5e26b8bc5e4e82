"""`predict/`: one structure by GET, or a table of them by POST."""

from typing import Any

import pandas as pd
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from curation.readers import Table, parse_temperature
from partdb.api.parameters import Number, PredictorQuery, SnapshotQuery, validated, with_query
from partdb.api.shapes import question_from, question_serializer, result_serializer
from predictions.calculators.log_d import Ionisation
from predictions.estimates import Basis
from predictions.live import open_predictor
from predictions.predictor.answers import PredictionError
from predictions.predictor.predictor import Predictor
from predictions.predictor.properties import PropertyChoice, property_choices
from predictions.predictor.questions import Question
from predictions.predictor.tables import predict_table

MAX_ROWS, MAX_COLUMNS = 1000, 100


class Conditions(PredictorQuery):
    solvent = serializers.CharField(default="", allow_blank=True, help_text="A name, CAS number or SMILES.")
    against = serializers.CharField(default="", allow_blank=True, help_text="The second phase. Default: air.")
    wet = serializers.BooleanField(
        default=None, allow_null=True, help_text="Default: wet against water, where a wet equation exists."
    )
    temperature = serializers.CharField(default="", allow_blank=True, help_text="Such as 310.15K or 37C.")
    property = serializers.CharField(default="", allow_blank=True, help_text="A key from properties/.")
    estimate = serializers.BooleanField(default=False, help_text="Ask the models alone.")


def question_of(asked: dict[str, Any]) -> Question:
    solvents = (asked["solvent"],) if asked["solvent"] else ()
    temperature = parse_temperature(asked["temperature"])
    return Question(solvents, asked["against"], asked["wet"], temperature, asked["property"], asked["estimate"])


class _One(Conditions):
    smiles = serializers.CharField(trim_whitespace=False, help_text="SMILES, InChI, InChIKey, a CAS number or a name.")


One = question_serializer(Ionisation, _One)


class Many(Conditions):
    smiles = serializers.ListField(
        child=serializers.CharField(allow_blank=True, trim_whitespace=False), required=False, max_length=MAX_ROWS
    )
    rows = serializers.ListField(
        child=serializers.DictField(),
        required=False,
        max_length=MAX_ROWS,
        help_text="In place of `smiles`: objects with `smiles`, any of `solvent`, `against`, `wet` and `temperature`, "
        "and fields of your own, which come back.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if bool(attrs.get("smiles")) == bool(attrs.get("rows")):
            raise serializers.ValidationError(
                f"Give `smiles` or `rows`, with up to {MAX_ROWS} entries. More go to batches/."
            )
        return attrs


class PredictionSerializer(serializers.Serializer):
    """Each quantity q (log_k; a property's key; or E, S, A, B, V, L) has q_low, q_high, q_ul and q_basis."""

    log_k = Number(required=False, allow_null=True)
    log_k_low = Number(required=False, allow_null=True, help_text="Of the 95 % interval.")
    log_k_high = Number(required=False, allow_null=True)
    log_k_ul = serializers.IntegerField(required=False, allow_null=True, help_text="Uncertainty level, 0 to 6.")
    log_k_basis = serializers.ChoiceField([basis.value for basis in Basis], required=False, allow_blank=True)
    smiles_used = serializers.CharField()
    snapshot = serializers.IntegerField()
    note = serializers.CharField()
    error = serializers.CharField(help_text="Why the row has no numbers.")
    wet_used = serializers.ChoiceField(["yes", "no"], required=False, allow_blank=True)
    temperature_k = Number(required=False, allow_null=True)


class PredictionsSerializer(serializers.Serializer):
    snapshot = serializers.IntegerField()
    results = PredictionSerializer(many=True)


class Predict(APIView):
    @extend_schema(parameters=[One], responses=PredictionSerializer)
    def get(self, request: Request) -> Response:
        """Descriptors, log K in a solvent or a property of one structure. With a pH and a pKa, also log D."""
        asked = validated(One, request.query_params)
        predictor, ionisation = open_predictor(asked.get("snapshot"), asked["method"]), question_from(Ionisation, asked)
        question = question_of(asked)
        (answer,) = records_of(
            predict_table(predictor, Table(pd.DataFrame({"smiles": [asked["smiles"]]}, dtype=object)), question)
        )
        if answer["error"]:
            raise PredictionError(answer["error"])
        if question.solvents:
            answer = {
                "smiles": asked["smiles"],
                "solvent": asked["solvent"],
                "against": asked["against"] or "air",
            } | answer
        return Response(answer if ionisation.ph is None else _with_log_d(answer, predictor, ionisation))

    @extend_schema(request=Many, responses=PredictionsSerializer)
    def post(self, request: Request) -> Response:
        """One answer for each row, in order. A bad row gets an `error`. A bare array is taken as `rows`."""
        asked = validated(Many, with_query(request, {"rows": request.data} if isinstance(request.data, list) else None))
        rows = asked.get("rows") or [{"smiles": text} for text in asked["smiles"]]
        if len({name for row in rows for name in row}) > MAX_COLUMNS:
            raise PredictionError(f"The rows have more than {MAX_COLUMNS} fields, which is the limit.")
        predictor = open_predictor(asked.get("snapshot"), asked["method"])
        answers = predict_table(predictor, pd.DataFrame(rows, dtype=object), question_of(asked))
        return Response({"snapshot": predictor.snapshot.number, "results": records_of(answers)})


class Properties(APIView):
    @extend_schema(parameters=[SnapshotQuery], responses=result_serializer(PropertyChoice)(many=True))
    def get(self, request: Request) -> Response:
        """The properties and studies that `predict/` can be asked for."""
        return Response(
            property_choices(open_predictor(validated(SnapshotQuery, request.query_params).get("snapshot")))
        )


def records_of(table: pd.DataFrame) -> list[dict[str, Any]]:
    rows = table.to_numpy(dtype=object).tolist()
    return [
        {name: None if cell is pd.NA else cell for name, cell in zip(table.columns, row, strict=True)} for row in rows
    ]


def _with_log_d(answer: dict[str, Any], predictor: Predictor, ionisation: Ionisation) -> dict[str, Any]:
    if "log_k" not in answer:
        raise PredictionError("log D needs a solvent, against water.")
    shift = ionisation.shift(
        predictor.routes([predictor.phase(answer["solvent"])], predictor.phase(answer["against"]))[0]
    )
    log_d = {f"log_d{end}": round(answer[f"log_k{end}"] + shift, 4) for end in ("", "_low", "_high")}
    return answer | log_d | {"note": f"{answer['note']} {ionisation.note}".strip()}
