"""Structures and identifiers. No Django."""
