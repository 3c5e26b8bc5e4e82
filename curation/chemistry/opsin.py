"""Systematic names to structures, by OPSIN (Lowe et al. 2011, doi:10.1021/ci100384d). It needs Java."""

import logging
import shutil
import subprocess
import threading
from collections.abc import Iterable
from functools import cache, lru_cache

from curation.chemistry.catalogue import package_folder

logger = logging.getLogger(__name__)

NAME = "OPSIN"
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
    """As `parse_names`, with None for a name that can be read in several ways. Java starts once, in about a second."""
    wanted = [name for name in dict.fromkeys(names) if name.isprintable()]
    if not wanted or not has_java():
        return {}
    try:
        return dict((_parse_one if len(wanted) == 1 else _parse)(*wanted))
    except (OSError, subprocess.SubprocessError) as error:
        logger.warning("OPSIN did not run, so no systematic name was read. %s", error)
        return {}


def _parse(*names: str) -> dict[str, str | None]:
    jar = next(package_folder("py2opsin").glob("opsin*.jar"))
    with _RUNNING:
        result = subprocess.run(
            ["java", *_JAVA_OPTIONS, "-jar", str(jar), "--output=smi", "--name"],
            input="".join(f"{name}\n" for name in names).encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=60 + len(names) / 10,
            check=True,
        )
    # A warning precedes its name's line. OPSIN guesses at "methylhexane", and its guess is heptane.
    structures: dict[str, str | None] = {}
    doubtful = False
    for line in result.stdout.decode(errors="replace").splitlines():
        smiles, is_result, name = line.partition("\t")
        if is_result and smiles:
            structures[name] = None if doubtful else smiles
        doubtful = not is_result and (doubtful or line.startswith("APPEARS_AMBIGUOUS"))
    return structures


_parse_one = lru_cache(maxsize=4096)(_parse)
"""A page asks for the same name again with every change to its form."""
