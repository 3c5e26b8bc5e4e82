"""The studies on record in a site's database."""
