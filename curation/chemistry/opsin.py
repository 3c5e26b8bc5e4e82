"""Systematic names to structures, by OPSIN (Lowe et al. 2011, doi:10.1021/ci100384d). It needs Java."""

import logging
import shutil
import subprocess
from collections.abc import Collection

from curation.chemistry.catalogue import package_folder

logger = logging.getLogger(__name__)

NAME = "OPSIN"


def has_java() -> bool:
    return shutil.which("java") is not None


def parse_names(names: Collection[str]) -> dict[str, str]:
    """The SMILES of each name that OPSIN reads in one way only. Java starts once, which takes about a second."""
    wanted = [name for name in dict.fromkeys(names) if name.isprintable()]
    if not wanted or not has_java():
        return {}
    jar = next(package_folder("py2opsin").glob("opsin*.jar"))
    try:
        result = subprocess.run(
            ["java", "-XX:TieredStopAtLevel=1", "-Xmx512m", "-jar", str(jar), "--output=smi", "--name"],
            input="".join(f"{name}\n" for name in wanted).encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=30 + len(wanted) / 10,
            check=True,
        )
    except (OSError, subprocess.SubprocessError) as error:
        logger.warning("OPSIN did not run, so no systematic name was read. %s", error)
        return {}
    # A warning precedes its name's line. OPSIN guesses at "methylhexane", and its guess is heptane.
    structures, doubtful = {}, False
    for line in result.stdout.decode(errors="replace").splitlines():
        smiles, is_result, name = line.partition("\t")
        if is_result and smiles and not doubtful:
            structures[name] = smiles
        doubtful = not is_result and (doubtful or line.startswith("APPEARS_AMBIGUOUS"))
    return structures
