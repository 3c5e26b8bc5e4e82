"""Input past a limit is refused by a real process that may use little memory and CPU time."""

import resource
import zipfile

import pytest

from curation.tables import limits

MEMORY, CPU_SECONDS = 1500 * limits.MEGABYTE, 20


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def too_large(folder):
    with (folder / "large.csv").open("wb") as file:
        file.truncate(50_000 * limits.MEGABYTE)
    return "load", "large.csv"


def unpacks_too_large(folder):
    with (
        zipfile.ZipFile(folder / "packed.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet1.xml", "w") as sheet,
    ):
        for _ in range(limits.MAX_UNPACKED_BYTES // limits.MEGABYTE + 1):
            sheet.write(b" " * limits.MEGABYTE)
    return "predict", "packed.xlsx"


def too_many_rows(folder):
    (folder / "rows.csv").write_text("smiles,E\n" + "C,0\n" * 20 * limits.MAX_ROWS)
    return "load", "rows.csv"


def endless_line(folder):
    with (folder / "line.smi").open("wb") as file:
        file.truncate(50_000 * limits.MEGABYTE)
    return "predict", "line.smi"


def too_many_atoms(folder):
    return "predict", "c1ccccc1" * 200


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (too_large, "the limit is 100"),
        (unpacks_too_large, "the limit is 300"),
        (too_many_rows, "250,000 rows"),
        (endless_line, "1,000,000 characters"),
        (too_many_atoms, "250"),
    ],
)
def test_input_past_a_limit_is_refused_quickly_and_clearly(real_site, make, message):
    real_site.variables |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    refusal = real_site.run(*make(real_site.home), check=False, preexec_fn=capped)
    assert refusal.returncode == 1
    assert message in refusal.stderr
    assert "Traceback" not in refusal.stderr
