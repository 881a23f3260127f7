"""Runs a scenario."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
import warnings
import weakref
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

from .command import FleetcastWarning, StrPath, call
from .results import Results


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.path.abspath(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, range):
        return list(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a scenario cannot hold a {type(value).__name__}")


def _as_yaml(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, default=_plain, ensure_ascii=False, allow_nan=False, indent=indent)


def _call_run(scenario: StrPath | Mapping[str, Any], options: list[str]) -> None:
    if not isinstance(scenario, Mapping):
        call("run", *options, "--", os.fspath(scenario))
        return
    # Paths in a scenario are relative to its file, and a mapping's should be relative to the working directory.
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=".", prefix=".scenario-", suffix=".yaml") as file:
        file.write(_as_yaml(scenario, indent=1))
        file.flush()
        call("run", *options, "--", os.path.basename(file.name))


def run(
    scenario: StrPath | Mapping[str, Any],
    output: StrPath | None = None,
    *,
    set: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    requests: bool = False,
) -> Results:
    """Runs a scenario file, or a mapping with the same keys.

    `set` maps dotted paths to values, as `--set` does. `requests` also keeps every request, as the table
    `request_log`. With no `output`, the file is a temporary one that lasts as long as the result.
    """
    options = ["--requests"] if requests else []
    if jobs is not None:
        options.append(f"--jobs={jobs}")
    options += [f"--set={path}={_as_yaml(value)}" for path, value in (set or {}).items()]
    scratch = tempfile.mkdtemp(prefix="fleetcast-")
    path = Path(scratch, "results.h5") if output is None else Path(output)
    try:
        _call_run(scenario, [*options, f"--output={path}"])
        results = Results(path)
    except BaseException:
        shutil.rmtree(scratch)
        raise
    weakref.finalize(results, shutil.rmtree, scratch, ignore_errors=True)
    for line in results.warnings:
        warnings.warn(line, FleetcastWarning, stacklevel=2)
    return results
