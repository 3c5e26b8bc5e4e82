"""Which version a database is of, and its upgrade to the installed one."""

from collections.abc import Iterable

from django.apps.registry import Apps
from django.core.management import call_command
from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from partdb.operations.sequences import advance_past_every_id, read_sequences


def is_behind(database: BaseDatabaseWrapper) -> bool:
    """Whether the installed version has migrations that the database lacks."""
    executor = MigrationExecutor(database)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def is_ahead(database: BaseDatabaseWrapper) -> bool:
    """Whether a later version than the installed one has migrated the database."""
    loader = MigrationLoader(database)
    unknown = loader.applied_migrations.keys() - loader.disk_migrations.keys()
    return any(app in loader.migrated_apps for app, _ in unknown)


def models_as_migrated(database: BaseDatabaseWrapper) -> Apps:
    """Return the models as the database has them now, which may be those of an earlier version."""
    loader = MigrationLoader(database)
    return loader.project_state(sorted(loader.applied_migrations.keys() & loader.graph.nodes.keys())).apps


def create_tables(database: BaseDatabaseWrapper, migrations: Iterable[tuple[str, str]]) -> Apps:
    """Give an empty database the tables that these migrations lead to, and record them as applied. Returns the models.

    Applying them one by one takes ten times as long, because Django builds the models anew after every operation.
    """
    loader, recorder = MigrationLoader(None), MigrationRecorder(database)
    known = sorted(loader.graph.nodes.keys() & migrations)
    registry = loader.project_state(known).apps
    recorder.ensure_schema()
    with database.schema_editor() as editor:
        for model in registry.get_models():
            if model._meta.can_migrate(database):
                editor.create_model(model)
        for app, name in known:
            recorder.record_applied(app, name)
    return registry


def upgrade_database() -> None:
    """Create the site's tables, or migrate them to the installed version."""
    if is_behind(connection):
        # To alter a table on SQLite, Django makes it anew, which sets its sequence back to the highest id left in it.
        reached = read_sequences(connection)
        if not (loader := MigrationLoader(connection)).applied_migrations:
            create_tables(connection, loader.graph.nodes)  # `migrate` then only adds the permissions and groups.
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        advance_past_every_id(reached)
