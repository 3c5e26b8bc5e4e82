"""An import does not wait for a check or a batch."""

import pytest

from tests.processes import eventually

ROWS = "smiles,solvent,log_k,reference\n" + "".join(f"{'C' * n}O,hexane,{n},A paper\n" for n in range(1, 8))
UPLOAD = f"""
from django.core.files.base import ContentFile
from curation.jobs.waking import wake
batch = ImportBatch(file_name="seven.csv", action="preview")
batch.upload.save("seven.csv", ContentFile({ROWS!r}.encode()))
wake(batch)
"""
START = {
    "check": (
        "predictions.checks.runs.check_everything",
        "from curation.checks.runs import request_checks; request_checks(User.objects.get())",
    ),
    "batch": (
        "predictions.batches.work.predict_table",
        "from predictions.batches.submitting import *; submit(pasted('CCO'), Question(), User.objects.get())",
    ),
}
STALLING = """
import os, time, django
from unittest import mock
from partdb.cli import main
os.environ["DJANGO_SETTINGS_MODULE"] = "partdb.settings"
django.setup()
mock.patch({function!r}, lambda *_: (os.write(1, b"stalled"), time.sleep(600))).start()
main()
"""


@pytest.mark.parametrize("slow", START)
def test_a_preview_is_made_while_a_long_job_runs(empty_site, slow):
    function, start = START[slow]
    empty_site.run("init", "--empty", "--no-train")
    worker = empty_site.start("serve", "--only", "jobs", program=["-c", STALLING.format(function=function)])
    empty_site.python(start)
    eventually(lambda: "stalled" in worker.log.read_text())
    empty_site.python(UPLOAD)
    shown = "batch = ImportBatch.objects.get(file_name='seven.csv'); print(batch.stage, sum(batch.counts.values()))"
    eventually(lambda: empty_site.python(shown) == "previewed 7", 45)
    assert empty_site.run("health", "jobs", "imports").returncode == 0
