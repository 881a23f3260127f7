"""Input past a limit is refused by name, within 2 GB of memory."""

import gzip
import io
import json
import resource
import sqlite3
import struct
import zlib
from pathlib import Path

import h5py
import pytest
from conftest import PROGRAM
from rig import scenario, steady

# A sanitizer reserves terabytes of address space.
CAN_BE_CAPPED = b"san_init" not in Path(PROGRAM).read_bytes()
LOG = "timestamp,input_tokens,output_tokens\n"


def cap_memory():
    if CAN_BE_CAPPED:
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))


def refusal(fleetcast, command, content, *arguments):
    (fleetcast.directory / "file").write_bytes(content if isinstance(content, bytes) else content.encode())
    return fleetcast(*command.split(), "file", *arguments, status=2, preexec_fn=cap_memory, timeout=120).stderr


def zipped(head, unit, megabytes, ratio=100):
    """The unit over and over. Each megabyte is padded, by a name in its gzip header, to zip at that ratio."""
    member = gzip.compress((unit * (10**6 // len(unit))).encode())
    padded = member[:3] + b"\x08" + member[4:10] + b"x" * (10**6 // ratio) + b"\0" + member[10:]
    return gzip.compress(head.encode()) + padded * megabytes


FILES = {
    "deeper than 64 levels": ("check", lambda: "[" * 100_000),
    "more than 200000 values": (
        "check", lambda: "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40))),
    "aliases expand": ("check", lambda: f"a: &a {'x' * 10**6}\nb: [{'*a,' * 9000}]"),
    "at most 10000 keys": ("check", lambda: "".join(f"k{i}: 1\n" for i in range(10_001))),
    "at most 1000000 keys and values": ("check", lambda: zipped("[", "1,", 20)),
    "at most 250 MB": ("check", lambda: zipped("", "x", 3000, 200)),
    "more than 250 times its size": ("trace", lambda: zipped(LOG, "1,2,3\n", 3000, 10**6)),
    "at most 64 MB; is a quote left open": ("trace", lambda: zipped(LOG + '"', "1,2,3\n", 3000, 200)),
    "at most 64 MB": ("trace", lambda: zipped('{"timestamp": "', "}", 3000, 200)),
    "1000 levels": ("trace", lambda: '{"timestamp": ' + "[\n" * 2000),
    "at most 16384 cells": ("trace", lambda: LOG + "," * 10**6),
    "at most 10000000 keys and values": ("trace", lambda: zipped('{"resultType": "matrix", "result": [', "1,", 60)),
    "at most 1000000 cells": (
        "calibrate", lambda: zipped("concurrency,input_tokens,output_tokens,a,b,c,d\n", "1,9,9,,,,\n", 60)),
    "at most 1000 regions": (
        "catalog --provider aws --import", lambda: "InstanceType,AcceleratorName,AcceleratorCount,Price,Region\n"
        + "".join(f"a,H100,8,1,r{i}\n" for i in range(100_000))),
}


@pytest.mark.parametrize("limit", FILES)
def test_a_file_past_a_limit_is_refused(fleetcast, limit):
    command, content = FILES[limit]
    assert limit in refusal(fleetcast, command, content())


def traffic(duration="10y", **arrivals):
    return scenario({**steady("1/d"), "arrivals": {"rate": "1/d", **arrivals}}, duration)


def replay(**workload):
    return scenario({"trace": {"file": "log.csv", "loop": True, "to": workload.pop("lap")}, **workload}, "1m")


def swept(top=None, **strategy):
    axes = {f"workloads.main.{key}_tokens": {"from": 1, "to": 10_000, "step": 1} for key in ("input", "output")}
    return scenario(steady("1/s"), top={"sweep": axes, **(top or {})}, **strategy)


def named(count):
    return [{"name": f"n{i}"} for i in range(count)]


CHANGES = "at most 2e8 are supported"
FLICKER = {"timezone": "UTC", "start": "*/2 * * * *", "end": "1-59/2 * * * *", "replicas": 1}
SCENARIOS = [
    ("duration must be at most 315360000s", traffic("11y")),
    ("rate must be at most 10000000/s", traffic(rate="2e7/s")),
    ("at most 1e7 is supported", traffic(growth="50%/min")),
    ("at most 1e7 is supported", replay(lap="1ms", scale=1000)),
    (CHANGES, traffic(cycles=[{"period": "10s", "amplitude": "50%", "peak": 0}])),
    (CHANGES, traffic(spikes=[{"at": "5y", "factor": 2, "rise": "1s", "every": "10s"}])),
    (CHANGES, traffic(bursts={"factor": 2, "lasting": "10ms", "gap": "10ms"})),
    (CHANGES, replay(lap="1ns")),
    ("at most 1000 entries", traffic(spikes=[{"at": 0, "factor": 2, "lasting": "1s"}] * 1001)),
    ("max must be at most 1000000", scenario(steady("1/s"), scaling={"max": 10**6 + 1})),
    ("at most 1000000 times", scenario(steady("1/d"), "10y", scaling={"policy": "keda", "cron": [FLICKER] * 50})),
    ("at most 20000 pools", scenario(steady("1/s"), deployments=named(1000), pools=named(1000))),
    ("more than 1000000 bins", scenario(steady("1/s"), top={"interval": "1ms"})),
    ("more than 50000000", scenario({name: steady("1/s") for name in ["main", *map(str, range(999))]},
                                    top={"interval": "10ms"})),
    ("at most 100000 can be run", swept()),
    ("No other variant", swept(scaling={"replicas": 5, "max": 2})),
    ("at most 10000000", swept({"replications": 10**5, "sweep": {"seed": {"from": 1, "to": 1000, "step": 1}}})),
    ("at most 64 parts", {**scenario(steady("1/s")), "sweep": {"defaults" + ".a" * 400: [1]}}),
]


@pytest.mark.parametrize("limit, content", SCENARIOS, ids=lambda value: value if isinstance(value, str) else "")
def test_a_scenario_past_a_limit_is_refused(fleetcast, limit, content):
    fleetcast.write("log.csv", LOG + "0,1,1\n" * 20)
    assert limit in refusal(fleetcast, "run", json.dumps(content), "-o", "out.h5")


STUDY, SERIES, SUMMARY, END = 1, 3, 4, 6


def records_of(part, kind, old, new):
    """A part's saved runs, with a change in the records of one kind and their checksums made good."""
    store = sqlite3.connect(":memory:")
    with h5py.File(io.BytesIO(part)) as file:
        store.deserialize(file["shard/records"][:].tobytes())
    for key, body in store.execute("SELECT key, bytes FROM records WHERE kind = ?", [kind]).fetchall():
        assert old in body
        body = body.replace(old, new, 1)
        checksum = zlib.crc32(struct.pack("qq", key, kind) + body)
        store.execute("UPDATE records SET bytes = ?, checksum = ? WHERE key = ?", [body, checksum, key])
    store.execute("DELETE FROM records WHERE kind = ?", [END])
    store.commit()
    return store.serialize()


@pytest.mark.parametrize(
    "kind, old, new",
    [
        (STUDY, struct.pack("4i", 1, 0, 1, 7), struct.pack("4i", 1, 0, 1, 2**30)),
        (STUDY, struct.pack("2q", 3600 * 10**9, 600 * 10**9), struct.pack("2q", 3600 * 10**9, 1)),
        (SUMMARY, struct.pack("2i", 0, 0), struct.pack("2i", 0, 2**31 - 1)),
    ],
    ids=["shards", "bins", "replication"],
)
def test_saved_runs_that_no_scenario_gives_are_not_believed(fleetcast, kind, old, new):
    part = fleetcast.run(scenario(steady("1/min"), top={"interval": "10m"}), "--shard", "1/7").path.read_bytes()
    (fleetcast.directory / "file").write_bytes(records_of(part, kind, old, new))
    merged = fleetcast("merge", "--partial", "file", "-o", "out.h5", status=2 if kind == STUDY else 1,
                       preexec_fn=cap_memory)
    assert "no run has finished yet" in merged.stderr


def test_a_saved_count_beyond_any_integer_is_not_written(fleetcast):
    ten_a_bin = scenario(steady("1/min", process="even"), top={"interval": "10m"})
    part = fleetcast.run(ten_a_bin, "--shard", "1/1").path.read_bytes()
    (fleetcast.directory / "file").write_bytes(records_of(part, SERIES, struct.pack("d", 10), struct.pack("d", 1e300)))
    assert "cannot write" in fleetcast("merge", "--partial", "file", "-o", "out.h5", status=1).stderr


def test_large_files_within_the_limits_are_read(fleetcast):
    code = json.dumps({"timestamp": 0, "input_tokens": 5, "output_tokens": 1, "prompt": "f() {}" * 10**6})
    assert fleetcast.json("trace", fleetcast.write("log", code))["requests"] == 1
    wide = "time" + "".join(f",pod {i} rps" for i in range(2000)) + "".join(f"\n{i}" + ",1" * 2000 for i in range(99))
    assert fleetcast.json("trace", fleetcast.write("wide", wide), "--set", "series=all")["requests"] == 2000 * 99
