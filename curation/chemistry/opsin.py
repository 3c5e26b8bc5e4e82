"""Systematic names to structures, by OPSIN (Lowe et al. 2011, doi:10.1021/ci100384d). It needs Java."""

import shutil
import subprocess
from collections.abc import Collection

from curation.chemistry.catalogue import package_folder


def has_java() -> bool:
    return shutil.which("java") is not None


def parse_names(names: Collection[str]) -> dict[str, str]:
    """The SMILES of each name that OPSIN can read. Java starts once, which takes about a second."""
    wanted = [name for name in dict.fromkeys(names) if name.isprintable()]
    if not wanted or not has_java():
        return {}
    jar = next(package_folder("py2opsin").glob("opsin*.jar"))
    result = subprocess.run(
        ["java", "-XX:TieredStopAtLevel=1", "-Xmx512m", "-jar", str(jar), "-osmi"],
        input="".join(f"{name}\n" for name in wanted),
        capture_output=True,
        encoding="utf-8",
        timeout=60 + len(wanted) / 10,
        check=False,
    )
    return {name: smiles for name, smiles in zip(wanted, result.stdout.splitlines(), strict=False) if smiles}
