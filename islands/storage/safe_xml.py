"""Read XML, and build XML in which users' text stays text."""

import re
from xml.etree import ElementTree as ET

from islands.errors import InputError

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xml_text(value: object) -> str:
    """XML cannot hold control characters at all, so they are spelt out."""
    return _NOT_XML.sub(lambda match: ascii(match[0])[1:-1], str(value))


def add(parent: ET.Element, tag: str, text: object = None, /, **attributes: object) -> ET.Element:
    """Add a child element. Write `class_` for the attribute class, and `a_b` for a-b."""
    named = {key.rstrip("_").replace("_", "-"): xml_text(x) for key, x in attributes.items()}
    element = ET.SubElement(parent, tag, named)
    element.text = None if text is None else xml_text(text)
    return element


def parse_xml(text: str) -> ET.Element:
    try:
        return ET.fromstring(text)
    except ET.ParseError as error:
        raise InputError(f"It is not XML: {error}.") from None


def to_text(root: ET.Element) -> str:
    ET.indent(root)
    text = ET.tostring(root, "unicode").replace("\r", "&#13;")  # a bare one is read as a line feed
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'
