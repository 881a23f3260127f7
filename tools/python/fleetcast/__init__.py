"""Run fleetcast scenarios, and read and plot their results. The simulation is the `fleetcast` command's."""

from . import plot
from .command import FleetcastError, FleetcastWarning
from .results import Results, open
from .running import run

__all__ = ["FleetcastError", "FleetcastWarning", "Results", "open", "plot", "run"]
