"""A table of questions in, and the same table with its answers out."""

import pandas as pd

from curation.tables import Table
from predictions.predictor.answering import answer
from predictions.predictor.predictor import Predictor
from predictions.predictor.question import Question
from predictions.predictor.rows import read_rows


def predict_table(predictor: Predictor, table: Table | pd.DataFrame, question: Question) -> pd.DataFrame:
    """One row for each row of the table, in order: its own columns, and then the answers.

    A bad row gets an `error` and no numbers. What spoils every row raises PredictionError or SnapshotError.
    """
    frame, rows = read_rows(table, question)
    return side_by_side(frame, answer(predictor, rows).table())


def side_by_side(frame: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
    """An input column whose name an answer has gets the suffix `_input`."""
    return pd.concat([frame.set_axis(_free_names(frame.columns, answers.columns), axis=1), answers], axis=1)


def _free_names(own: pd.Index, taken: pd.Index) -> list[str]:
    names = []
    for name in own:
        collides = name in taken
        while collides:
            name = f"{name}_input"
            collides = name in taken or name in own
        names.append(name)
    return names
