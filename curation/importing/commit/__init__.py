"""The last stage of an import: a plan is stored in one transaction, and can be undone."""
