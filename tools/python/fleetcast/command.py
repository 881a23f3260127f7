"""Calls the command."""

from __future__ import annotations

import os
import shutil
import subprocess
from typing import Union

StrPath = Union[str, "os.PathLike[str]"]


class FleetcastError(Exception):
    """Bad input, or a failed run. `status` is the command's exit status, if the command gave one."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class FleetcastWarning(UserWarning):
    """Something that limits how far a result can be trusted."""


def call(*arguments: str) -> subprocess.CompletedProcess[str]:
    """Runs the program that FLEETCAST names, else `fleetcast` on PATH."""
    name = os.environ.get("FLEETCAST", "fleetcast")
    program = shutil.which(name)
    if not program:
        raise FleetcastError(f"cannot find the command '{name}'; install it, or set FLEETCAST to its path")
    process = subprocess.run([program, *arguments], stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8",
                             errors="replace")
    if process.returncode:
        raise FleetcastError(process.stderr.strip() or f"{program} ended with status {process.returncode}",
                             process.returncode)
    return process
