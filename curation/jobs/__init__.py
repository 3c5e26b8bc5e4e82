"""Rows as jobs: their leases, waking a worker, and saying what a job waits for."""
