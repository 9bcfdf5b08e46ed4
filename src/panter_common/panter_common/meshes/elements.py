"""SDF elements from nested dictionaries."""

import xml.etree.ElementTree as ET
from collections.abc import Mapping


def element(tag: str, content: object = None, /, **attributes: str) -> ET.Element:
    """A mapping becomes children, a tuple becomes a vector, and anything else becomes text."""
    made = ET.Element(tag, attributes)
    if isinstance(content, Mapping):
        made.extend([element(name, value) for name, value in content.items()])
    elif isinstance(content, tuple):
        made.text = " ".join(str(value) for value in content)
    elif isinstance(content, bool):
        made.text = str(content).lower()
    elif content is not None:
        made.text = str(content)
    return made


def static_model(name: str, parts: list[ET.Element]) -> ET.Element:
    """A fixed model whose one link has these visuals and collisions."""
    model = element("model", {"static": True}, name=name)
    ET.SubElement(model, "link", name=name).extend(parts)
    return model
