"""Answers from a snapshot. Every door calls this. No Django."""
