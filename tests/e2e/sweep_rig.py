"""Sweeps for tests, and commands that are watched while they run."""

import resource
import subprocess
import time

from conftest import PROGRAM
from rig import scenario, steady


def swept(sweep, workload=None, duration="100s", top=None, **strategy):
    return scenario(workload or steady("1/s", process="even"), duration, {**(top or {}), "sweep": sweep}, **strategy)


def labels(shown):
    return [strategy["name"] for strategy in shown["strategies"]]


def night(duration="10m", **top):
    """Twelve variants that work and two that do not, with chance in the traffic and in the fleet."""
    lengths = {"distribution": "lognormal", "mean": 100, "sigma": 1}
    sweep = {
        "workloads.main.arrivals.rate": ["3/s", "6/s"],
        "strategies.only.scaling.replicas": [1, 2, 3, 9],
        "strategies.spot.scaling.target": [2, 4, 8],
    }
    top = {"replications": 3, "interval": "1m", **top}
    content = swept(sweep, steady("3/s", lengths, sla={"ttft": "1s"}), duration, top, scaling={"max": 5})
    content["strategies"]["only"]["max_concurrency"] = 5
    content["strategies"]["spot"] = {
        "scaling": {"policy": "knative", "target": 3},
        "pools": [{"name": "cheap", "purchase": "spot", "spot": {"mean_lifetime": "5m"}}],
    }
    return content


def start(fleetcast, *arguments, program=PROGRAM):
    command = [program, *map(str, arguments)]
    return subprocess.Popen(command, cwd=fleetcast.directory, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


def limited_to(size, kind=resource.RLIMIT_FSIZE):
    return lambda: resource.setrlimit(kind, (size, size))


def size_of(path):
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def wait_until(condition, seconds=120, pause=0.001):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(pause)
