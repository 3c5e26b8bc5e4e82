import signal
import sys
import threading
from argparse import ArgumentParser
from ipaddress import ip_address
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from curation.models import ImportBatch
from partdb.management.base import SiteCommand
from partdb.operations.first_start import create_admin, install_built_ins
from partdb.operations.supervisor import Supervisor
from partdb.operations.timer import run_timer
from partdb.operations.web import warm_up, web_server
from partdb.operations.workers import QUEUES, run_worker


class Command(SiteCommand):
    help = "Initialises the site if needed, then runs the web server, the workers and the timer."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", type=ip_address, default="127.0.0.1", help="the address to listen on")
        parser.add_argument(
            "--only",
            choices=["web", "timer", "workers", *QUEUES],
            help="run one part of an initialised site: the web server, the timer, a worker for each queue, or for one",
        )

    def handle(self, *args: Any, port: int, host: Any, only: str | None, **options: Any) -> None:
        if only in QUEUES:
            return run_worker(only)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        if only == "timer":
            return run_timer()
        with Supervisor() as supervisor:
            if only == "workers":
                self.start(supervisor, *QUEUES)
                while True:
                    threading.Event().wait(1)
            server = self.listen(host, port)
            if only is None:
                self.first_start(supervisor)
                self.start(supervisor, *QUEUES, "timer")
            warm_up()
            address = f"[{host}]" if host.version == 6 else host
            self.stdout.write(f"partdb is at http://{address}:{server.effective_port}/ (Ctrl-C stops it)")
            self.stdout.flush()
            return server.run()

    def listen(self, host: Any, port: int) -> Any:
        if not host.is_loopback and not settings.PARTDB_TEAM:
            raise CommandError("To serve beyond this machine, set PARTDB_HOSTS. See docs/deployment.md.")
        try:
            return web_server(str(host), port)
        except (OSError, OverflowError, ValueError) as error:
            raise CommandError(f"Cannot listen on port {port}: {error}. Choose another with --port.") from error

    def start(self, supervisor: Supervisor, *parts: str) -> None:
        for part in parts:
            supervisor.keep_running(["serve", "--only", part])

    def first_start(self, supervisor: Supervisor) -> None:
        """The sources load beside the running site, and again at the next start if this one is cut short."""
        unfinished = settings.PARTDB_HOME / "first-start-unfinished"
        if not ImportBatch.objects.exists():
            unfinished.touch()
        if welcome := create_admin():
            self.stdout.write(welcome)
        install_built_ins()

        def load() -> None:
            if supervisor.run(["init", "--no-train"]):
                unfinished.unlink()

        if unfinished.exists():
            self.say("Loading the default sources. The starter snapshot answers until the site has trained its own.")
            threading.Thread(target=load, daemon=True).start()
