"""The package as users get it: built, installed, and run from another folder."""

import csv
import io
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import yaml
from packaging.requirements import Requirement

from tests.processes import Site

ROOT = Path(__file__).parents[2]


def test_a_wheel_runs_init_predict_and_serve_from_another_folder(tmp_path):
    def run(*command):
        subprocess.run([sys.executable, *map(str, command)], check=True, capture_output=True)

    run("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    run("-m", "pip", "install", "--no-deps", "--no-index", "--target", tmp_path / "installed", wheel)
    with Site(tmp_path / "home", own_services=True, PYTHONPATH=str(tmp_path / "installed")) as site:
        assert site.python("import curation; print(curation.__file__)").startswith(str(tmp_path))
        site.run("init", "--empty", "--no-train")
        (row,) = csv.DictReader(io.StringIO(site.run("predict", "CCOc1ccccc1", "--solvent", "CCCCC#N").stdout))
        assert 4 < float(row["log_k"]) < 6
        site.serve("--only", "web")
        for page in ("/", "/admin/login/", "/api/v1/docs/"):
            files = re.findall(r'"(/static/[^"]+)"', site.get(page).text)
            assert files
            assert all(site.get(file).ok for file in files)


def test_the_lock_satisfies_every_dependency():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    locked = {each.name: next(iter(each.specifier)).version for each in map(Requirement, lines)}
    for needed in map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]):
        assert locked[needed.name] in needed.specifier


def test_the_compose_file_names_real_commands_and_settings():
    from django.core.management import load_command_class

    services = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["services"]
    assert set(services) == {"migrate", "web", "worker", "timer", "postgres", "redis"}
    settings = (ROOT / "partdb/settings.py").read_text() + (ROOT / "partdb/environment.py").read_text()
    for name, service in services.items():
        assert name == "migrate" or service["healthcheck"]["test"]
        if "build" in service:
            check = service.get("healthcheck", {}).get("test", [])
            for command, *arguments in [service["command"], *([check[2:]] if "partdb" in check else [])]:
                load_command_class("partdb", command).create_parser("partdb", command).parse_args(arguments)
            assert all(f'"{variable}"' in settings for variable in service["environment"])
    assert re.search("^USER partdb$", (ROOT / "docker/Dockerfile").read_text(), re.MULTILINE)
