"""The engine for long tests of what is the same on both. test_agreement.py shows that it is."""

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
