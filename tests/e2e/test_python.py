"""The Python package, from the checkout. delivery_plots.py has its plots."""

import gc
import shutil
from pathlib import Path

import fleetcast as package
import h5py
import numpy as np
import pytest
from conftest import PROGRAM
from pages import fleets, old_file, swept
from pytest import approx
from rig import scenario, trace


@pytest.fixture(autouse=True)
def surroundings(monkeypatch, tmp_path):
    monkeypatch.setenv("FLEETCAST", PROGRAM)
    monkeypatch.chdir(tmp_path)


def test_a_mapping_runs_and_gives_frames_and_datasets(tmp_path):
    results = package.run(fleets(duration="1h"), set={"replications": np.int64(2), "defaults.instance.price": "1/h"})
    assert list(results.frame().cost) == approx([1, 1, 2, 2, 3, 3])
    assert float(results.dataset(strategy="two", replication=1).cost.sum()) == approx(2)
    assert list(results.comparison().meets_sla) == [False, True, True] and results.verdict["cheapest"] == "two"
    bill = results.frame("bill", strategy="three")
    assert list(zip(bill.strategy, bill.replication, bill.item, bill.amount)) == [
        ("three", 0, "on_demand", 3), ("three", 1, "on_demand", 3)]
    with pytest.raises(KeyError, match="tree"):
        results.frame("bill", strategy="tree")
    path = results.path
    del results
    gc.collect()
    assert not path.exists() and not list(tmp_path.iterdir())


def test_paths_in_a_mapping_start_at_the_working_directory(fleetcast):
    results = package.run(scenario(trace(fleetcast, [(0, 5), (9, 7)])), "-kept.h5", requests=True)
    assert list(results.frame("request_log").output_tokens) == [5, 7]
    again = package.run(fleetcast.write("again.yaml", results.scenario))
    assert again.frame().equals(package.open("-kept.h5").frame())
    assert "Chart.js" in results.report(Path("page.html")).read_text()


def test_bad_input_raises_with_the_commands_words(fleetcast, root, monkeypatch):
    with pytest.raises(package.FleetcastError, match="did you mean 'duration'") as caught:
        package.run(fleets(duraton="1h"))
    assert caught.value.status == 2
    old = old_file(fleetcast, root)
    Path("cut.h5").write_bytes(old.read_bytes()[:9999])
    h5py.File("foreign.h5", "w").close()
    with h5py.File(shutil.copy(old, "newer.h5"), "r+") as file:
        file.attrs["format_version"] = 99
    for name, words in {"absent.h5": "No such", "cut.h5": "damaged", "foreign.h5": "not a whole",
                        "newer.h5": "version 99"}.items():
        with pytest.raises(package.FleetcastError, match=f"{name}: .*{words}"):
            package.open(name)
    monkeypatch.setenv("FLEETCAST", "absent-program")
    assert list(package.open(old).frame().cost) == [6, 12]
    with pytest.raises(package.FleetcastError, match="cannot find the command"):
        package.run(fleets())


def test_an_old_file_opens_whole(fleetcast, root):
    results = package.open(old_file(fleetcast, root))
    assert sorted(results.groups) == sorted(fleetcast("export", results.path).stdout.split())
    assert all(len(results.frame(group)) for group in results.groups)


def test_a_sweep_has_its_axes_as_columns():
    results = package.run(swept())
    assert list(results.comparison().axis_replicas) == ["1", "2", "3"] * 2
    assert list(results.dataset("summary", strategy=results.strategies[::2]).axis_replicas) == ["1", "3", "2"]


def test_the_others_stand_at_each_price_of_one_strategy():
    results = package.run(fleets(duration="1m", sweep={"strategies.three.instance.price": ["1/h", "3/h"]}))
    assert results.demands == {f"price={price}": ["one", "two", f"three[price={price}]"] for price in ("1/h", "3/h")}


def test_a_shards_saved_runs_are_no_table(fleetcast):
    with pytest.warns(package.FleetcastWarning, match="of 3 runs"):
        results = package.open(fleetcast.run(fleets(duration="1m"), "--shard", "1/2").path)
    assert "shard" not in results.groups + fleetcast("export", results.path).stdout.split()
