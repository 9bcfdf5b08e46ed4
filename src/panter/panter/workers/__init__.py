"""Runs jobs on every core."""

from panter.workers.jobs import Mapper, Outcome, attempt
from panter.workers.pool import Workers
from panter.workers.sharing import share

__all__ = ["Mapper", "Outcome", "Workers", "attempt", "share"]
