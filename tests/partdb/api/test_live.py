"""The API as programs outside meet it: over HTTP, from the test's own server."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import call_command

from curation.models import Token

README = Path(__file__).parents[3] / "README.md"
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def example(language, server):
    section = README.read_text(encoding="utf-8").split("## Pull data")[1].split("\n## ")[0]
    return re.search(f"```{language}\n(.*?)```", section, re.DOTALL)[1].replace("http://127.0.0.1:8000", server.url)


@pytest.mark.skipif(not shutil.which("curl"), reason="put curl on PATH")
def test_the_readmes_curl_example(sample_site, live_server):
    answer = json.loads(subprocess.run(shlex.split(example("sh", live_server)), capture_output=True, check=True).stdout)
    assert answer["log_k_low"] < answer["log_k"] < answer["log_k_high"] < 0


def test_the_readmes_pandas_example(sample_site, live_server, capsys):
    exec(example("python", live_server), {})
    assert "1-octanol" in capsys.readouterr().out


def test_the_docs_page_works_under_the_content_security_policy(sample_site, live_server, page):
    assert "default-src 'self'" in page.goto(f"{live_server.url}/api/v1/docs/").headers["content-security-policy"]
    page.get_by_text("/api/v1/properties/").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    page.get_by_text("log_kow").first.wait_for()


def test_schemathesis_finds_no_server_error_and_no_schema_violation(
    sample_site, live_server, curator, settings, tmp_path
):
    settings.PARTDB_API_RATE = 10**9
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    options = {
        "url": live_server.url,
        "header": f"Authorization: Bearer {Token.issue(curator, 'schemathesis')}",
        "checks": CHECKS,
        "phases": "fuzzing",
        "max-examples": os.environ.get("SCHEMATHESIS_EXAMPLES", "3"),
        "seed": "1",
        "generation-database": "none",
        "suppress-health-check": "all",
        "request-timeout": "120",
    }
    program = shutil.which("schemathesis", path=Path(sys.executable).parent)
    arguments = [program, "run", "schema.yaml", *(f"--{name}={value}" for name, value in options.items())]
    run = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr
