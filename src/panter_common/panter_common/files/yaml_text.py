"""YAML as people type it, as trees that know their line numbers."""

import re
from pathlib import Path
from typing import Any

from panter_common.errors import InputError

MAX_BRACKET_DEPTH = 20

_CODE_FENCE = re.compile(r"^```\w* *$", re.MULTILINE)
# Between double quotes, the \t of C:\tyres is a tab. \\, \xf1 and \u00f1 are meant as escapes.
_QUOTED_PATH = re.compile(r'^[^#"\n]*:[ \t]+"([^"\n]{1,4096}\.\w{2,4})"', re.MULTILINE)
_MEANT_ESCAPE = re.compile(r"\\([\\/]|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})")


def load_documents(path: Path, text: str, too_deep: str) -> list[Any]:
    """Those that are not empty. `too_deep` is what to say of endless nesting."""
    # Pasting adds no-break spaces and code fences.
    text = _CODE_FENCE.sub("", text.replace("\xa0", " "))
    for quoted in _QUOTED_PATH.finditer(text):
        if "\\" in _MEANT_ESCAPE.sub("", quoted[1]):
            line = text.count("\n", 0, quoted.start()) + 1
            raise InputError(
                f"{path}:{line}: between double quotes, YAML takes \\ for the start of a special "
                f"character. Put the path in single quotes, as '{quoted[1]}', or write it with /."
            )
    return [tree for tree in _load(path, text, too_deep) if tree is not None]


def _load(path: Path, text: str, too_deep: str) -> list[Any]:
    """Editors indent with tabs, which YAML refuses. Beside spaces, a tab may be of any width."""
    from ruamel import yaml  # Slow to import, and the stock vehicle needs none.

    class ShallowScanner(yaml.scanner.RoundTripScanner):
        """The library's time grows with the square of the brackets' depth, so this stops early."""

        def fetch_flow_collection_start(self, *arguments: Any, **named: Any) -> None:
            if self.flow_level >= MAX_BRACKET_DEPTH:
                raise RecursionError
            super().fetch_flow_collection_start(*arguments, **named)

    errors: list[Any] = []
    for width in (8, 4, 2) if "\t" in text else (8,):
        loader = yaml.YAML()
        loader.Scanner = ShallowScanner
        try:
            return list(loader.load_all(text.expandtabs(width)))
        except yaml.error.MarkedYAMLError as error:
            errors.append(error)
        except yaml.reader.ReaderError as error:
            line = text.expandtabs(width).count("\n", 0, error.position) + 1
            raise InputError(f"{path}:{line}: a control character. Type this line again.") from None
        except RecursionError:
            raise InputError(f"{path}: {too_deep}") from None
        except ImportError:
            raise
        except Exception as error:  # A tag, a date or an alias can make any constructor fail.
            raise InputError(
                f"{path}: {error}. Write plain values, with no tags or aliases."
            ) from None
    # The parser notices a bracket or a quotation mark that is left open only further down.
    is_open = re.search("flow|quoted|simple key", errors[0].context or "")
    line = ((is_open and errors[0].context_mark) or errors[0].problem_mark).line + 1
    raise InputError(
        f"{path}:{line}: {errors[0].problem.partition(' with value')[0]}. Write each key once, as "
        '"key: value", indented with spaces under its section, and close each bracket and quote.'
    )
