"""The first stage of an import: a table's cells become entries."""
