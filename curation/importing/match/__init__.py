"""The second stage of an import: entries are compared with the records, and fill a plan."""
