"""Builds the XML elements of an SDF file from nested dictionaries."""

import xml.etree.ElementTree as ET
from collections.abc import Mapping


def element(tag: str, content: object = None, /, **attributes: str) -> ET.Element:
    """Returns an element. A mapping becomes its children, and a tuple becomes a vector."""
    node = ET.Element(tag, attributes)
    if isinstance(content, Mapping):
        node.extend([element(name, value) for name, value in content.items()])
    elif isinstance(content, tuple):
        node.text = " ".join(str(value) for value in content)
    elif isinstance(content, bool):
        node.text = str(content).lower()
    elif content is not None:
        node.text = str(content)
    return node


def static_model(name: str, parts: list[ET.Element]) -> ET.Element:
    """Returns a fixed model whose one link has these visuals and collisions."""
    model = element("model", {"static": True}, name=name)
    ET.SubElement(model, "link", name=name).extend(parts)
    return model
