"""The released name of `panter.manoeuvres`."""

import sys

from panter.manoeuvres import conditions, judge, verdict

for _module in (conditions, judge, verdict):
    sys.modules[_module.__name__.replace("manoeuvres", "proving")] = _module
