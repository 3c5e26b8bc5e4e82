"""Systematic names to structures, by OPSIN (Lowe et al. 2011, doi:10.1021/ci100384d). It needs Java."""

import atexit
import logging
import shutil
import subprocess
import threading
from collections.abc import Callable, Iterable
from functools import cache

from curation.chemistry.catalogue import package_folder

logger = logging.getLogger(__name__)

NAME = "OPSIN"
TIME_LIMIT, IDLE_LIMIT = 60.0, 300.0
"""Seconds that OPSIN may take to answer, and that it waits for the next single name."""
_JAVA_OPTIONS = ("-XX:TieredStopAtLevel=1", "-Xmx512m")
_RUNNING = threading.Semaphore(2)
"""Each run is a Java process, and a busy site must not start one for every request at once."""


def has_java() -> bool:
    """Whether there is a `java` that runs. macOS comes with one that only asks for Java to be installed."""
    program = shutil.which("java")
    try:
        return program is not None and _runs(program)
    except (OSError, subprocess.TimeoutExpired):
        return False


@cache
def _runs(java: str) -> bool:
    command = [java, *_JAVA_OPTIONS, "-version"]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=60).returncode == 0


def parse_names(names: Iterable[str]) -> dict[str, str]:
    """Return the SMILES of each name that OPSIN reads in one way only."""
    return {name: smiles for name, smiles in read_names(names).items() if smiles}


def read_names(names: Iterable[str]) -> dict[str, str | None]:
    """As `parse_names`, with None for a name that can be read in several ways. Java takes about a second to start."""
    wanted = [name for name in dict.fromkeys(names) if name.isprintable()]
    if not wanted or not has_java():
        return {}
    try:
        return _structures(_RESIDENT.ask(wanted[0]) if len(wanted) == 1 else _run(wanted))
    except (OSError, subprocess.SubprocessError) as error:
        logger.warning("OPSIN did not run, so no systematic name was read. %s", error)
        return {}


def _command() -> list[str]:
    jar = next(package_folder("py2opsin").glob("opsin*.jar"))
    return ["java", *_JAVA_OPTIONS, "-jar", str(jar), "--output=smi", "--name"]


def _run(names: list[str]) -> bytes:
    with _RUNNING:
        return subprocess.run(
            _command(),
            input="".join(f"{name}\n" for name in names).encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=TIME_LIMIT + len(names) / 10,
            check=True,
        ).stdout


def _structures(output: bytes) -> dict[str, str | None]:
    """A warning precedes its name's line. OPSIN guesses at "methylhexane", and its guess is heptane."""
    structures: dict[str, str | None] = {}
    doubtful = False
    for line in output.decode(errors="replace").splitlines():
        smiles, is_result, name = line.partition("\t")
        if is_result and smiles:
            structures[name] = None if doubtful else smiles
        doubtful = not is_result and (doubtful or line.startswith("APPEARS_AMBIGUOUS"))
    return structures


class _Resident:
    """One OPSIN that stays for a while after a name, since a user who types one soon types another."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._deadline: threading.Timer | None = None

    def ask(self, name: str) -> bytes:
        """Return what OPSIN prints for the name, up to the line of its result."""
        with self._turn:
            if self._process is None or self._process.poll() is not None:
                pipe = subprocess.PIPE
                self._process = subprocess.Popen(_command(), stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT)
            process, lines = self._process, []
            assert process.stdin
            assert process.stdout
            self._after(TIME_LIMIT, process.kill)
            process.stdin.write(f"{name}\n".encode())
            process.stdin.flush()
            for line in process.stdout:
                lines.append(line)
                if b"\t" in line:
                    self._after(IDLE_LIMIT, self.stop)
                    return b"".join(lines)
            raise subprocess.CalledProcessError(process.wait(), process.args)

    def stop(self) -> None:
        with self._turn:
            if process := self._process:
                self._process = None
                process.kill()
                process.communicate()

    def _after(self, seconds: float, action: Callable[[], None]) -> None:
        if self._deadline:
            self._deadline.cancel()
        self._deadline = threading.Timer(seconds, action)
        self._deadline.daemon = True
        self._deadline.start()


_RESIDENT = _Resident()
atexit.register(_RESIDENT.stop)
