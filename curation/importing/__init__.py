"""Turns files and published sources into records: entries, then a plan, then one commit."""
