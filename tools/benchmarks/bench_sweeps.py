"""What a sweep of many short runs costs beyond simulating them, and how well `check` foresees it."""

import json
import statistics
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from harness import FLEETCAST, ROOT, Setting, execute, judge

SCENARIO = str(ROOT / "tools" / "benchmarks" / "sweep.yaml")
HUNDREDTH_OF_THE_TRAFFIC = ["--set", "workloads.chat.arrivals.rate=0.14/s"]


@dataclass
class Sweep:
    seconds: float
    cpu_seconds: float
    megabytes: float
    disk_megabytes: float


def sampled(count: int) -> list[str]:
    return ["--set", f"sweep.sample.count={count}"]


def disk_use(directory: Path) -> int:
    try:
        return sum(path.stat().st_size for path in directory.iterdir())
    except FileNotFoundError:
        return 0


def sweep(name: str, scratch: Path, threads: int, options: list[str]) -> Sweep:
    output, peak, ended = scratch / "sweep.h5", 0, threading.Event()

    def watch_disk() -> None:
        nonlocal peak
        while not ended.wait(0.05):
            peak = max(peak, disk_use(scratch))

    watcher = threading.Thread(target=watch_disk, daemon=True)
    watcher.start()
    began = time.monotonic()
    _, cpu_seconds, megabytes = execute([FLEETCAST, "run", SCENARIO, "-o", str(output), "-j", str(threads), *options])
    result = Sweep(time.monotonic() - began, cpu_seconds, megabytes, max(peak, disk_use(scratch)) / 1e6)
    ended.set()
    watcher.join()
    output.unlink()
    print(f"{name:<44}{result.seconds:>8.1f}{cpu_seconds:>8.1f}{megabytes:>9.0f}{result.disk_megabytes:>9.0f}",
          flush=True)
    return result


def side_by_side(scratch: Path, runs: int) -> float:
    """The seconds for two commands that share nothing, which shows what the machine itself allows."""
    began = time.monotonic()
    commands = [[FLEETCAST, "run", SCENARIO, "-o", str(scratch / name), "-j", "1", *sampled(runs)] for name in "ab"]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(execute, commands))
    seconds = time.monotonic() - began
    for name in "ab":
        (scratch / name).unlink()
    print(f"{f'two commands of {runs} runs at once':<44}{seconds:>8.1f}", flush=True)
    return seconds


def error_factor(estimated: float, measured: float) -> float:
    return max(estimated / measured, measured / estimated)


def run(setting: Setting) -> list[bool]:
    runs = 1000 if setting.quick else 10000
    few = runs // 20
    checked = subprocess.run([FLEETCAST, "check", SCENARIO, "--json", *sampled(runs)], capture_output=True, check=True)
    estimate = json.loads(checked.stdout)["estimate"]

    print(f"{'':<44}{'wall s':>8}{'CPU s':>8}{'peak MB':>9}{'disk MB':>9}")
    tries = [[*(sweep(f"{few} runs, -j {j}", setting.scratch, j, sampled(few)).seconds for j in (1, 2)),
              side_by_side(setting.scratch, few // 2)] for _ in range(5)]
    one, two, apart = (statistics.median(column) for column in zip(*tries))
    full = sweep(f"{runs:,} runs, -j 2", setting.scratch, 2, sampled(runs))
    # All of this counts as outside simulation, though it still simulates every bin and autoscaler tick.
    thin = sweep("the same with 1% of the requests", setting.scratch, 2, sampled(runs) + HUNDREDTH_OF_THE_TRAFFIC)

    print(f"\n{'speed of two commands, over one':<52}{one / apart:>7.2f}")
    return [
        judge("speed of two threads, over one", one / two, 1.8, at_least=True),
        judge(f"peak megabytes for {runs:,} runs", full.megabytes, 200),
        judge("percent of CPU time outside simulation, at most", 100 * thin.cpu_seconds / full.cpu_seconds, 10),
        judge("the same, of wall time", 100 * thin.seconds / full.seconds, 10),
        judge("factor by which check misjudges CPU time", error_factor(estimate["cpu_seconds"], full.cpu_seconds), 2),
        judge("the same, memory", error_factor(estimate["memory_bytes"] / 1e6, full.megabytes), 2),
        judge("the same, disk", error_factor(estimate["disk_bytes"] / 1e6, full.disk_megabytes), 2),
    ]
