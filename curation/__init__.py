"""The records and their care: models, admin, import, verification and findings."""
