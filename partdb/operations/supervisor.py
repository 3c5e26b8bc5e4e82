"""Runs a site's processes together, and stops them together."""

import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

logger = logging.getLogger(__name__)

SUPERVISED = "PARTDB_SUPERVISED"
RESTART_AFTER = 2.0


class Supervisor:
    """Starts `partdb` commands as child processes. Leaving the `with` block ends them all.

    Jobs are leased rows and files are written whole, so a child can be ended at any moment.
    """

    def __init__(self) -> None:
        self._children: list[subprocess.Popen[bytes]] = []
        self._lock = threading.Lock()
        self._stopping = False

    def __enter__(self) -> "Supervisor":
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._stopping = True
        for child in self._children:
            child.kill()
        for child in self._children:
            child.wait()

    def run(self, arguments: Sequence[str], sockets: Sequence[int] = ()) -> bool:
        """Run a command to its end. Returns False if the site was stopped first."""
        with self._lock:
            if self._stopping:
                return False
            # In a process group of its own, a child does not get the terminal's Ctrl-C, and prints no traceback for it.
            child = subprocess.Popen(
                [sys.executable, "-m", "partdb", *arguments],
                stdin=subprocess.PIPE,
                env=os.environ | {SUPERVISED: "yes"},
                process_group=0,
                pass_fds=sockets,
            )
            self._children.append(child)
        child.wait()
        return not self._stopping

    def keep_running(self, arguments: Sequence[str], sockets: Sequence[int] = ()) -> None:
        def watch() -> None:
            while self.run(arguments, sockets):
                logger.error("`partdb %s` ended, and is started again.", " ".join(arguments))
                time.sleep(RESTART_AFTER)

        threading.Thread(target=watch, daemon=True).start()


def end_with_supervisor() -> None:
    """In a supervised process, exit when the supervisor is gone, however it went: its pipe then closes."""

    def wait() -> None:
        with suppress(OSError):
            os.read(sys.stdin.fileno(), 1)
        os._exit(1)

    if os.environ.pop(SUPERVISED, None):
        threading.Thread(target=wait, daemon=True).start()
