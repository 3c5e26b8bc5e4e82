import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from curation.importing import requests
from curation.jobs.leases import LeaseLost, run_next
from curation.models import ImportBatch
from curation.tasks import run_imports


def test_a_stalled_preview_cannot_finish_the_import_that_follows_it(site, curator):
    batch = requests.submit_file(SimpleUploadedFile("a.csv", b"smiles,mp\nCCO,-114\n"), user=curator, preview=True)
    jobs, finished = ImportBatch.objects.filter(pk=batch.pk), []

    def stall(stalled):
        jobs.update(lease_until="2000-01-01T00:00Z")
        run_imports()
        requests.confirm(batch, user=curator)

        def import_while_the_first_wakes(rightful):
            with pytest.raises(LeaseLost):
                stalled.finish()
            rightful.finish()
            finished.append(rightful.job.action)

        run_next(jobs, import_while_the_first_wakes)

    run_next(jobs, stall)
    assert finished == ["import"]
