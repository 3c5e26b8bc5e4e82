"""Keeps the site's snapshots up to date with its records."""
