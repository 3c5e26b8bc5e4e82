"""What joins the database to predictions: the live snapshot, releases, and fits submitted as drafts."""
