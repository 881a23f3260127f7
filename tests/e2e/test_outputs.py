"""No output takes the place of a user's file without --force."""

import os

import h5py
import pytest

SCENARIO = """
workloads:
  chat: {trace: {file: trace.csv, time_unit: s, loop: true}, sla: {ttft: 2s}}
duration: 10m
defaults: {instance: {gpus: 1, price: %s/h}, cold_start: {weights: 1s}, engine: {step_time: {base: 10ms}}}
strategies:
  one: {scaling: {policy: fixed, replicas: 1}}
"""
TRACE = "timestamp,input_tokens,output_tokens\n" + "".join(f"{i},100,10\n" for i in range(200))
PRICES = ("InstanceType,AcceleratorName,AcceleratorCount,vCPUs,MemoryGiB,GpuInfo,Price,SpotPrice,Region\n"
          "box,L4,1,4,16,,0.8,0.3,here\n")
STEPS = "concurrency,input_tokens,output_tokens,mean_tpot_ms\n1,128,64,6.5\n4,128,64,6.7\n16,128,64,7.2\n"

# Each command, and the file that it reads.
COMMANDS = {
    "run": (["run", "scenario.yaml"], "trace.csv"),
    "merge": (["merge", "part.h5"], "part.h5"),
    "export": (["export", "part.h5", "bill"], "trace.csv"),
    "report": (["report", "part.h5"], "scenario.yaml"),
    "init": (["init", "trace.csv"], "trace.csv"),
    "trace": (["trace", "trace.csv", "--fit"], "trace.csv"),
    "catalog": (["catalog", "--import", "vms.csv", "--provider", "aws"], "vms.csv"),
    "calibrate": (["calibrate", "runs.csv", "-m", "llama-3.1-8b", "--accelerator", "h100-sxm"], "runs.csv"),
}


@pytest.fixture
def here(fleetcast):
    for name, text in ("scenario.yaml", SCENARIO % 6), ("trace.csv", TRACE), ("vms.csv", PRICES), ("runs.csv", STEPS):
        fleetcast.write(name, text)
    fleetcast("run", "scenario.yaml", "--shard", "1/1", "-o", "part.h5")
    return fleetcast.directory


def contents(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", COMMANDS)
def test_an_input_is_kept_however_it_is_spelt(fleetcast, here, name):
    command, read = COMMANDS[name]
    (here / "sub").mkdir()
    os.symlink(read, here / "soft")
    os.link(here / read, here / "hard")
    before = contents(here)
    for spelling in here / read, f"sub/../{read}", "soft", "hard":
        assert "one of the inputs" in fleetcast(*command, "-o", spelling, status=2).stderr
    assert contents(here) == before
    fleetcast(*command, "-o", read, "--force")
    assert (here / read).read_bytes() != before[here / read]


@pytest.mark.parametrize("name", COMMANDS)
def test_only_a_file_of_the_same_kind_is_replaced(fleetcast, here, name):
    command = COMMANDS[name][0]
    fleetcast.write("other.csv", TRACE)
    fleetcast.write("other.yaml", SCENARIO % 7)
    fleetcast.write("quotes.yaml", "version: 1\ninstances:\n  mine: {accelerator: l4, gpus: 1, price: 1/h}\n")
    fleetcast.write("other.html", "<!DOCTYPE html>\n<title>Mine</title>")
    with h5py.File(here / "other.h5", "w") as file:
        file["weights"] = [1, 2, 3]
    before = contents(here)
    for other in "other.csv", "other.yaml", "quotes.yaml", "other.html", "other.h5":
        assert "--force" in fleetcast(*command, "-o", other, status=2).stderr
    assert contents(here) == before

    (here / "own").touch(0o600)
    fleetcast(*command, "-o", "own")
    fleetcast(*command, "-o", "own", status=2 if name == "init" else 0)
    assert (here / "own").stat().st_mode & 0o777 == 0o600


def test_every_exported_table_is_known_again(fleetcast, here):
    scaled = SCENARIO.replace("fixed, replicas: 1", "hpa, metric: running, target: 4, max: 2") % 6
    path = fleetcast.run(scaled + "sweep: {strategies.one.scaling.min: [1, 3]}", "--requests").path
    tables = fleetcast("export", path).stdout.split()
    assert "infeasible" in tables
    for table in *tables, "summary":
        fleetcast("export", path, table, "-o", "table.csv")


def test_a_fit_that_became_a_scenario_is_kept(fleetcast, here):
    fleetcast("trace", "trace.csv", "--fit", "-o", "fit.yaml")
    fleetcast.write("fit.yaml", (here / "fit.yaml").read_text() + "strategies: {one: {}}\n")
    assert "--force" in fleetcast("trace", "trace.csv", "--fit", "-o", "fit.yaml", status=2).stderr


def test_redirected_input_is_an_input(fleetcast, here):
    with open(here / "trace.csv") as stream:
        refusal = fleetcast("trace", "-", "--fit", "-o", "trace.csv", stdin=stream, status=2)
    assert "one of the inputs" in refusal.stderr


def test_two_scenarios_of_one_name_keep_their_results(fleetcast):
    def costs():
        """Of each results file: ten minutes at its hourly price."""
        files = (fleetcast.directory / "results").iterdir()
        return {path.name: fleetcast.json("show", path)["strategies"][0]["cost"] for path in files}

    for team, price in ("a", 6), ("b", 6), ("c", 18):
        (fleetcast.directory / team).mkdir()
        fleetcast.write(f"{team}/trace.csv", TRACE)
        fleetcast.write(f"{team}/fleet.yaml", SCENARIO % price)
        told = fleetcast("run", f"{team}/fleet.yaml").stderr
    assert "results/fleet.h5 holds the results of a/fleet.yaml, so these go to results/fleet-3.h5" in told
    assert costs() == {"fleet.h5": 1, "fleet-2.h5": 1, "fleet-3.h5": 3}

    # A scenario replaces its own results: edited, spelt otherwise, or moved.
    fleetcast.write("b/fleet.yaml", SCENARIO % 12)
    fleetcast("run", fleetcast.directory / "b/fleet.yaml")
    (fleetcast.directory / "c").rename(fleetcast.directory / "d")
    fleetcast("run", "d/fleet.yaml", "--set", "duration=20m")
    assert costs() == {"fleet.h5": 1, "fleet-2.h5": 2, "fleet-3.h5": 6}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_dash_is_standard_output_and_never_a_file(fleetcast, here, name):
    is_results = name in ("run", "merge")
    done = fleetcast(*COMMANDS[name][0], "-o", "-", status=2 * is_results)
    assert not (here / "-").exists()
    assert "standard output" in done.stderr if is_results else done.stdout and "Wrote" not in done.stdout
