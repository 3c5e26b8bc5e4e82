"""What the records' words and numbers mean, stated once for forms, importer, checks and predictor. No Django."""
