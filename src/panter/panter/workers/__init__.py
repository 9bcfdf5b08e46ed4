"""Runs jobs on every core, or on a cluster."""

from panter.workers.jobs import Mapper, Outcome
from panter.workers.processes import Workers

__all__ = ["Mapper", "Outcome", "Workers"]
