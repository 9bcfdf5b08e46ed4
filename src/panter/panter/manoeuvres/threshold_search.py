"""Finds the value at which a trial starts to pass, by exponential search and bisection."""

import math
from collections.abc import Callable


def find_threshold(
    passes: Callable[[float], bool], *, guess: float, step: float, maximum: float
) -> float | None:
    """Returns the lowest value that passes, or None if even `maximum` fails.

    The values tried are the multiples of `step`, and `maximum`. Every value above a passing one is
    assumed to pass. Strides that double from `guess` find a bracket, and bisection closes it. So a
    good guess saves trials, and a bad one costs only time.
    """
    last = math.ceil(maximum / step - 1e-9)

    def value(index: int) -> float:
        return float(min(index * step, maximum))

    failing, passing = -1, last + 1
    index, stride = math.ceil(min(max(guess, 0.0), maximum) / step - 1e-9), 1
    while passing - failing > 1:
        if passes(value(index)):
            passing = index
        else:
            failing = index
        if failing < 0:
            index = max(passing - stride, 0)
        elif passing > last:
            index = min(failing + stride, last)
        else:
            index = (failing + passing) // 2
        stride *= 2
    return value(passing) if passing <= last else None
