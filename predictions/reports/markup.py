"""XML as bytes."""

import re
from xml.etree.ElementTree import Element, indent, tostring

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def to_bytes(root: Element, doctype: str = "") -> bytes:
    """A user's text may hold control characters, which XML cannot. Each becomes a space."""
    indent(root)
    text = _FORBIDDEN.sub(" ", tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{doctype}{text}\n'.encode()
