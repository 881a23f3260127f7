"""How the cost of a request holds up in large fleets and under stress."""

import json

from harness import FLEETCAST, Setting, judge, measure, simulation

FLEET = "strategies.fixed"


def fleet_of(replicas: int) -> list[str]:
    """The yardstick's five million requests, at its load for each replica."""
    scaling = f"{FLEET}.scaling={{policy: fixed, replicas: {replicas}, max: {replicas}}}"
    return [scaling, f"workloads.chat.arrivals.rate={10 * replicas}/s", f"duration={500_000 // replicas}s"]


def overload(seconds: int) -> list[str]:
    """The yardstick's fleet can finish about 175 requests a second."""
    return ["workloads.chat.arrivals.rate=875/s", f"duration={seconds}s"]


def exhaustion(seconds: int) -> list[str]:
    """A replica's KV pool holds about 16 of its 48 requests."""
    clients = "workloads.chat.arrivals={process: closed, clients: 384}"
    return [clients, f"{FLEET}.engine.kv_cache_tokens=18000", f"duration={seconds}s"]


def one_to_one(setting: Setting, models: int) -> list[str]:
    """Each model has a workload and a deployment of its own."""
    workload = {"arrivals": {"rate": "0.01/s"}, "input_tokens": 100, "output_tokens": 100, "sla": {"ttft": "2s"}}
    path = setting.scratch / f"models-{models}.yaml"
    path.write_text(json.dumps({
        "duration": "1h", "interval": "10m",
        "workloads": {f"w{i}": workload for i in range(models)},
        "defaults": {"instance": {"gpus": 1, "price": "4/h"}, "engine": {"step_time": {"base": "10ms"}},
                     "scaling": {"policy": "fixed", "replicas": 1}},
        "strategies": {"own": {"deployments": [{"name": f"d{i}", "serves": [f"w{i}"]} for i in range(models)]}},
    }))
    return [FLEETCAST, "run", str(path), "-j", "1", "--json", "-o", str(setting.scratch / "results.h5")]


def run(setting: Setting) -> list[bool]:
    def yardstick(*settings: str) -> list[str]:
        return simulation(setting.scratch, "yardstick", list(settings))

    short = {
        "8 replicas": yardstick(),
        "512 replicas": yardstick(*fleet_of(512)),
        "4,096 replicas": yardstick(*fleet_of(4096)),
        "five times overload": yardstick(*overload(5000)),
        "constant KV exhaustion": yardstick(*exhaustion(60_000)),
    }
    few, many, most, overloaded, exhausted = measure(short, rounds=3 if setting.quick else 9)
    lengthy = {
        "overload, 4 times as long": yardstick(*overload(20_000)),
        "exhaustion, 4 times as long": yardstick(*exhaustion(240_000)),
        "10 times the requests": yardstick("duration=625000s"),
        "20,000 bins": yardstick("duration=2000s", "interval=100ms"),
        "200,000 bins": yardstick("duration=2000s", "interval=10ms"),
        "100 runs": yardstick("duration=200s", "replications=100"),
        "1,000 runs": yardstick("duration=200s", "replications=1000"),
    }
    long_overload, long_exhaustion, larger, bins, more_bins, runs, more_runs = measure(lengthy, rounds=1)
    models, more_models = measure({f"{count:,} models": one_to_one(setting, count) for count in (250, 1000)}, rounds=1)

    print()
    return [
        judge("cost at 512 replicas, over 8", few.rate / many.rate, 2),
        judge("cost at 4,096 replicas, over 8", few.rate / most.rate, 3),
        judge("cost under overload, over the yardstick's", few.rate / overloaded.rate, 3),
        judge("cost under KV exhaustion, over the yardstick's", few.rate / exhausted.rate, 3),
        judge("memory under 4 times the overload, over once", long_overload.megabytes / overloaded.megabytes, 1.2),
        judge("memory under 4 times the exhaustion, over once", long_exhaustion.megabytes / exhausted.megabytes, 1.2),
        judge("memory for 1,000 one-to-one models, over 250", more_models.megabytes / models.megabytes, 4),
        judge("peak megabytes for 1,000 one-to-one models", more_models.megabytes, 150),
        # Linear is 10; the rest is for the noise of a single try.
        judge("time for 10 times the requests, over once", larger.seconds / few.seconds, 12),
        judge("time for 10 times the bins, over once", more_bins.seconds / bins.seconds, 12),
        judge("time for 10 times the runs, over once", more_runs.seconds / runs.seconds, 12),
    ]
