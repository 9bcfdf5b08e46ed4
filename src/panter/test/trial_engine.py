"""The engine for long tests whose result is the same on both, as test_agreement.py shows."""

import os

ENGINE = os.environ.get("PANTER_TEST_ENGINE", "fast")

# Options that make an experiment short.
BRIEF = {
    "climb": ("--grades", 25),
    "drawbar": ("--slips", 0.2),
    "range": ("--speeds", 8),
    "ride": ("--speeds", 4),
    "run-up": ("--grades", 65),
}
