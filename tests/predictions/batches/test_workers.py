import io
import signal
from pathlib import Path

import pandas as pd
import requests

from tests.processes import eventually

DYING = str(Path(__file__).parents[2] / "partdb" / "operations" / "dying.py")


def test_real_workers_finish_the_batch_of_one_that_was_killed(real_site):
    real_site.variables["PARTDB_LEASE_SECONDS"] = "3"
    real_site.serve("--only", "web")
    rows = pd.DataFrame({"row": range(3500), "smiles": ["C" * (1 + row % 7) + "O" for row in range(3500)]})
    upload = {"file": ("rows.csv", rows.to_csv(index=False))}
    url = requests.post(f"{real_site.url}/api/v1/batches/?solvent=hexane", files=upload, timeout=60).json()["url"]

    worker = real_site.start("serve", "--only", "jobs", program=[DYING, "predictions.batches.work:predict_table"])
    assert worker.wait(120) == -signal.SIGKILL
    assert requests.get(url, timeout=60).json()["state"] == "running"

    for part in ("jobs", "jobs", "timer"):
        real_site.start("serve", "--only", part)
    result = eventually(lambda: requests.get(url, timeout=60).json()["result"])
    answers = pd.read_csv(io.BytesIO(requests.get(result, timeout=60).content))
    pd.testing.assert_frame_equal(answers[list(rows)], rows)
    assert (answers.groupby("smiles").log_k.nunique(dropna=False) == 1).all()
    assert answers.log_k.notna().all()
