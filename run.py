"""Installs partdb into .venv if need be, then runs it. Needs only Python 3.11 or newer.

python run.py           serve the site
python run.py test      run the tests; further arguments go to pytest
python run.py COMMAND   any partdb command
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Does nothing unless the dependencies have changed since the last time."""
    wanted = hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.txt")))
    stamp = VENV / f"installed{extras}"
    if stamp.exists() and stamp.read_text() == wanted.hexdigest():
        return
    print("Installing partdb and its libraries into .venv. This takes a minute or two.", file=sys.stderr, flush=True)
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True)
    pip = [
        str(PYTHON),
        "-m",
        "pip",
        "install",
        "--quiet",
        "--constraint",
        "requirements.txt",
        "--editable",
        f".{extras}",
    ]
    if subprocess.call(pip, cwd=ROOT):
        sys.exit("The installation failed; pip's message is above.")
    stamp.write_text(wanted.hexdigest())


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file runs before anything has checked the version.
        sys.exit("partdb needs Python 3.11 or newer.")
    if arguments[:1] == ["test"]:
        install("[dev]")
        os.chdir(ROOT)
        # tests/conftest.py makes the groups, and puts them in order.
        sharing = ["--numprocesses=auto", "--dist=loadgroup", "--no-loadscope-reorder"]
        command = [str(PYTHON), "-m", "pytest", *sharing, *arguments[1:]]
    else:
        install("")
        named = arguments and not arguments[0].startswith("-")
        command = [str(PYTHON), "-m", "partdb", *([] if named else ["serve"]), *arguments]
    if os.name == "nt":
        sys.exit(subprocess.call(command))  # Windows has no exec.
    os.execv(PYTHON, command)


if __name__ == "__main__":
    main(sys.argv[1:])
