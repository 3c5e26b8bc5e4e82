"""The error for whatever a user wrote and partdb cannot read."""


class ReadError(ValueError):
    """A file or a cell cannot be read. The message is for the person who wrote it."""


def quoted(text: str) -> str:
    """A user's text, fit for a message."""
    shown = "".join(character if character.isprintable() else " " for character in text[:60])
    return f"“{shown}{'…' * (len(text) > 60)}”"
