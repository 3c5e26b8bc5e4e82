"""Keeps any id from being given out twice. A record with a deleted one's id would inherit its history."""

from collections import Counter
from collections.abc import Iterator, Mapping

from django.apps import apps
from django.db import connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import AutoField, Max, Model
from simple_history.models import HistoricalChanges


def read_sequences(database: BaseDatabaseWrapper) -> Counter[str]:
    """Return the last id that each table has given out, by the table's name."""
    reached: Counter[str] = Counter()
    with database.cursor() as cursor:
        if database.vendor != "sqlite":
            for table, sequence in _postgresql_sequences(database).items():
                cursor.execute(f"SELECT CASE WHEN is_called THEN last_value ELSE last_value - 1 END FROM {sequence}")
                reached[table] = cursor.fetchone()[0]
        elif database.introspection.table_names():
            cursor.execute("SELECT name, seq FROM sqlite_sequence")
            reached.update(dict(cursor.fetchall()))
    return reached


def advance_sequences(database: BaseDatabaseWrapper, reached: Mapping[str, int]) -> None:
    """Make each table's next id greater than the one in `reached`. No sequence moves back."""
    with transaction.atomic(database.alias), database.cursor() as cursor:
        current = read_sequences(database)
        behind = {table: last for table, last in reached.items() if last > current[table]}
        if database.vendor == "sqlite":
            for table in behind.keys() & database.introspection.table_names():
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
                cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, behind[table]])
        else:
            sequences = _postgresql_sequences(database)
            for table in behind.keys() & sequences:
                cursor.execute("SELECT setval(%s, %s)", [sequences[table], behind[table]])


def advance_past_every_id(reached: Counter[str]) -> None:
    """Move the site's sequences past `reached`, past every row's id, and past every id that the history names."""
    highest = reached.copy()
    for model in apps.get_models(include_auto_created=True):
        for column, owner in _id_columns(model):
            found = model._base_manager.aggregate(highest=Max(column))["highest"] or 0
            highest[owner._meta.db_table] = max(highest[owner._meta.db_table], found)
    advance_sequences(connection, highest)


def _id_columns(model: type[Model]) -> Iterator[tuple[str, type[Model]]]:
    """Yield the columns that may hold the highest id of some model, each with that model."""
    columns = [("pk", model)]
    if issubclass(model, HistoricalChanges):
        tracked = model.instance_type  # type: ignore[attr-defined]
        columns.append((tracked._meta.pk.attname, tracked))
        # A record's history goes on naming the import or the account that has since been deleted.
        columns += [(field.attname, field.related_model) for field in model._meta.fields if field.related_model]
    yield from ((column, owner) for column, owner in columns if isinstance(owner._meta.pk, AutoField))


def _postgresql_sequences(database: BaseDatabaseWrapper) -> dict[str, str]:
    """Return the quoted name of each table's sequence."""
    with database.cursor() as cursor:
        return {
            table: database.ops.quote_name(sequence["name"])
            for table in database.introspection.table_names(cursor)
            for sequence in database.introspection.get_sequences(cursor, table)
        }
