"""Runs the command as a user would. FLEETCAST names the program; by default it is build/fleetcast."""

import functools
import itertools
import json
import os
import subprocess
import weakref
from pathlib import Path

import netCDF4
import pytest
import xarray as xr
import yaml

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = str(Path(os.environ.get("FLEETCAST", ROOT / "build" / "fleetcast")).resolve())


def pytest_collection_modifyitems(items):
    """FLEETCAST_LEAVE_OUT names a file of tests not to run, with a FILE.py::FUNCTION on each line."""
    if path := os.environ.get("FLEETCAST_LEAVE_OUT"):
        names = set(Path(path).read_text().splitlines())
        items[:] = [item for item in items if f"{item.path.name}::{item.originalname}" not in names]


@functools.lru_cache(maxsize=2)
def groups_of(content):
    """A reader of a results file's groups. Opening a file takes longer than most runs, so it is done once."""
    file = netCDF4.Dataset("results.h5", memory=content)
    read = functools.cache(lambda name: xr.open_dataset(xr.backends.NetCDF4DataStore(file, group=name)).load())
    weakref.finalize(read, file.close)
    return read


class Results:
    def __init__(self, path, process):
        self.path, self.stdout, self.stderr = path, process.stdout, process.stderr

    def group(self, name=None):
        return groups_of(self.path.read_bytes())(name).copy(deep=True)

    def summary(self, strategy=None, group="summary"):
        data = self.group(group).isel(replication=0)
        return data.sel(strategy=strategy) if strategy else data.isel(strategy=0)

    def series(self, strategy=None, group=None):
        return self.summary(strategy, group)

    def rows(self, group, strategy=None):
        """A table as a DataFrame, with its categories spelt out."""
        data = self.group(group)
        frame = data.to_dataframe()
        for name, column in data.items():
            if "flag_meanings" in column.attrs:
                frame[name] = [column.attrs["flag_meanings"].split()[i] for i in frame[name]]
        if strategy:
            frame = frame[frame.strategy_index == list(self.group("summary").strategy.values).index(strategy)]
        return frame.reset_index(drop=True)


class Command:
    def __init__(self, directory):
        self.directory = directory
        self.serial = itertools.count()

    def __call__(self, *arguments, status=0, **options):
        process = subprocess.run(
            [PROGRAM, *map(str, arguments)], cwd=self.directory, capture_output=True, text=True, **options
        )
        assert process.returncode == status, process.stderr
        return process

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").stdout)

    def write(self, name, content):
        path = self.directory / name
        path.write_text(content if isinstance(content, str) else yaml.safe_dump(content, sort_keys=False))
        return path

    def scenario(self, scenario):
        """A path is used as it is; text or a mapping is written to a file."""
        return scenario if isinstance(scenario, Path) else self.write("scenario.yaml", scenario)

    def run(self, scenario, *arguments):
        output = self.directory / f"results-{next(self.serial)}.h5"
        return Results(output, self("run", self.scenario(scenario), "-o", output, *arguments))

    def refusal(self, scenario, *arguments):
        return self("check", self.scenario(scenario), *arguments, status=2).stderr


@pytest.fixture
def fleetcast(tmp_path):
    return Command(tmp_path)


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def shared():
    directory = ROOT.parent / "shared"
    if not (directory / "data").is_dir():
        pytest.skip("needs the public data in ../shared")
    return directory
