"""Hypothesis strategies for the ways in which people save a file, and in which one is damaged."""

import codecs
from dataclasses import dataclass

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)

_ENCODINGS = [
    (b"", "utf-8"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (b"", "utf-16-le"),
    (b"", "cp1252"),
]
_JUNK = [
    *(bytes([byte]) for byte in b"\0\t\n\r \"#$%&'*,-./0:;<=>[\\]e{|}\x81\xff"),
    *b"1e999 nan inf 1e308 9999999999999999999999 &a *a <<: --- !!python/object ? sep=;".split(),
    "−²٣º".encode(),
]


@dataclass(frozen=True)
class Saving:
    encoding: tuple[bytes, str]
    line_end: str
    last_line_end: bool
    folder: str

    def write(self, root, name, lines):
        mark, encoding = self.encoding
        text = self.line_end.join(lines) + self.line_end * self.last_line_end
        path = root / self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(mark + text.encode(encoding))
        return path


savings = st.builds(
    Saving,
    st.sampled_from(_ENCODINGS),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.booleans(),
    st.sampled_from(["plain", "Ensayos de Málaga (año 2)"]),
)
letter_cases = st.sampled_from([str, str.lower, str.upper, str.title])
number_styles = st.sampled_from(["{!r}", "{:.6f}", "{:.12e}", "{:+.12E}"])


def hundredths(minimum, maximum):
    """Draws numbers that every style writes exactly, and never as the ambiguous 1,234."""
    return st.integers(round(100 * minimum), round(100 * maximum)).map(lambda count: count / 100)


@st.composite
def damaged(draw, data):
    """Draws `data` with a few pieces removed, repeated or replaced, or with its end lost."""
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(data)))
        end = start + draw(st.sampled_from([0, 1, 1, 3, 20, len(data)]))
        piece = draw(st.sampled_from([b"", 2 * data[start:end], *_JUNK]))
        data = data[:start] + piece + data[end:]
    return data
