"""tools/slurm-sweep on a real Slurm. tools/test-slurm starts one and runs these."""

import os
import subprocess

import pytest
from conftest import PROGRAM, ROOT
from sweep_rig import night, size_of, wait_until


@pytest.fixture(autouse=True)
def private_cluster():
    with open(os.environ["SLURM_CONF"]) as configuration:
        assert "ClusterName=fleetcast-test" in configuration.read()
    wait_for_queue()


def submit(fleetcast, *arguments, status=0):
    command, environment = [ROOT / "tools" / "slurm-sweep", *map(str, arguments)], {**os.environ, "FLEETCAST": PROGRAM}
    process = subprocess.run(command, cwd=fleetcast.directory, env=environment, capture_output=True, text=True)
    assert process.returncode == status, process.stdout + process.stderr
    return process


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def wait_for_queue():
    wait_until(lambda: not slurm("squeue", "--noheader"), 300, pause=0.5)


def test_an_array_gives_the_same_bytes_as_one_command(fleetcast):
    scenario, output = fleetcast.write("a $(night).yaml", night()), "100% it's; done.h5"
    options = ["--set", "workloads.main.sla={ttft: 2s}", "--requests"]
    process = submit(fleetcast, scenario, "-o", output, "-n", 3, "-w", "--", *options)
    assert "Cheapest that meets the SLA" in process.stdout
    assert (fleetcast.directory / output).read_bytes() == fleetcast.run(scenario, *options).path.read_bytes()


def test_a_requeued_task_carries_on(fleetcast):
    scenario, parts = fleetcast.scenario(night("12h", interval="1h")), fleetcast.directory / "out.h5.parts"
    array, _ = submit(fleetcast, scenario, "-o", "out.h5", "-n", 2).stdout.split()
    assert "still at work" in submit(fleetcast, scenario, "-o", "out.h5", "-n", 2, status=2).stderr
    wait_until(lambda: size_of(parts / "1-of-2.h5.partial") > 30000, pause=0.01)
    slurm("scontrol", "requeue", f"{array}_1")
    wait_until(lambda: "PENDING" in slurm("squeue", "--noheader", "--jobs", f"{array}_1", "--format", "%T"), pause=0.2)
    slurm("scontrol", "update", f"JobId={array}_1", "StartTime=now")
    wait_for_queue()
    assert "Carrying on from" in (parts / "1.log").read_text()
    assert (fleetcast.directory / "out.h5").read_bytes() == fleetcast.run(scenario).path.read_bytes()


def test_a_lost_task_is_named_and_the_same_command_repairs_it(fleetcast):
    scenario, parts = fleetcast.scenario(night()), fleetcast.directory / "out.h5.parts"
    array, merge = submit(fleetcast, scenario, "-o", "out.h5", "-n", 3, "-s", "--hold").stdout.split()
    slurm("scancel", f"{array}_2")
    slurm("scontrol", "release", f"{array}_1,{array}_3,{merge}")
    wait_for_queue()
    assert "a part is missing: 2/3" in (parts / "merge.log").read_text()
    submit(fleetcast, scenario, "-o", "out.h5", "-n", 3, "-w")
    assert "already complete" in (parts / "1.log").read_text()
    assert (fleetcast.directory / "out.h5").read_bytes() == fleetcast.run(scenario).path.read_bytes()


def test_parts_of_an_earlier_scenario_are_not_merged(fleetcast):
    scenario = fleetcast.scenario(night())
    submit(fleetcast, scenario, "-o", "out.h5", "-n", 1, "-w")
    wait_for_queue()
    held = submit(fleetcast, scenario, "-o", "out.h5", "-n", 1, "-s", "--hold", "--", "--set=seed=2")
    array, merge = held.stdout.split()
    slurm("scancel", array)
    slurm("scontrol", "release", merge)
    wait_for_queue()
    assert "No part has finished" in (fleetcast.directory / "out.h5.parts" / "merge.log").read_text()


def test_a_mistake_is_refused_before_anything_is_queued(fleetcast):
    scenario = fleetcast.scenario(night())
    assert "unknown key" in submit(fleetcast, scenario, "-o", "out.h5", "-n", 2, "--", "--set=sede=1", status=2).stderr
    assert "whole number" in submit(fleetcast, scenario, "-o", "out.h5", "-n", 0, status=2).stderr
    assert "does not exist" in submit(fleetcast, scenario, "-o", "absent/out.h5", "-n", 2, status=2).stderr
    assert not slurm("squeue", "--noheader")
