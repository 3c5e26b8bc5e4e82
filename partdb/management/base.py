"""What partdb's commands share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from tqdm import tqdm


class PartdbCommand(BaseCommand):
    """Results go to standard output; progress and remarks go to standard error."""

    # Django's checks import every view, which costs each command a second. `partdb check` runs them.
    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            self.prepare()
            return super().execute(*args, **options)
        except OperationalError as error:
            raise CommandError(f"The database failed: {error}") from error
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}" if error.filename else str(error)) from error

    def prepare(self) -> None:
        """Runs before the command."""

    def say(self, text: str) -> None:
        self.stderr.write(text, style_func=str)

    @contextmanager
    def progress(self, title: str) -> Iterator[Callable[[str, float], None]]:
        """Yields a function that shows a step's name and the share done, where standard error is a terminal."""
        with tqdm(total=1, desc=title, disable=None, leave=False, bar_format="{l_bar}{bar}| {elapsed}{postfix}") as bar:

            def report(step: str, done: float) -> None:
                bar.n = done
                bar.set_postfix_str(step)

            yield report


class SiteCommand(PartdbCommand):
    """A command that needs the database, and first creates or upgrades it."""

    def prepare(self) -> None:
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
