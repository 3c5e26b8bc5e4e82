"""What partdb's commands share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError, OperationalError
from tqdm import tqdm

from partdb.operations.schema import upgrade_database
from partdb.operations.site_lock import SiteBusy, shared_use


class PartdbCommand(BaseCommand):
    """Results go to standard output; progress and remarks go to standard error."""

    # Django's checks import every view, which costs each command a second. `partdb check` runs them.
    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            with self.prepared():
                return super().execute(*args, **options)
        except SiteBusy as error:
            raise CommandError(error) from error
        except OperationalError as error:
            raise CommandError(f"The database failed: {error}") from error
        except DatabaseError as error:
            # SQLite reports a damaged file by this class itself. Its subclasses tell of faults in partdb.
            if type(error) is not DatabaseError:
                raise
            raise CommandError(f"The database is damaged: {error}. `partdb restore FILE` replaces it.") from error
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}" if error.filename else str(error)) from error

    @contextmanager
    def prepared(self) -> Iterator[None]:
        """The command runs inside this context."""
        yield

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
    """A command that needs the database, and first creates or upgrades it. No restore starts while it runs."""

    @contextmanager
    def prepared(self) -> Iterator[None]:
        with shared_use():
            upgrade_database()
            yield
