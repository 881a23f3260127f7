"""How near `fleetcast calibrate` comes on runs that it holds out."""
from __future__ import annotations

import csv
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from validation.runs import read_rows
from validation.tables import spread, table

ACCELERATORS = {"H100": "h100-sxm", "B200": "b200-sxm", "MI300X": "mi300x"}
METRICS = {"mean_tpot": "TPOT", "throughput": "Throughput", "median_ttft": "Median TTFT"}

Row = dict[str, str]


def describe(run: Row) -> Row:
    """The run, with the settings that the benchmark used as columns of their own."""
    dense, amd = run["model"].startswith("Llama"), run["gpu"] == "MI300X"
    kept = ("tp", "precision", "concurrency", "output_tokens_per_s", "mean_tpot_ms", "median_ttft_ms")
    row = {key: run[key] for key in kept}
    for side in ("input", "output"):
        row[f"max_{side}_tokens"] = run[f"max_{side}_tokens"]
        row[f"min_{side}_tokens"] = str(int(0.8 * int(run[f"max_{side}_tokens"])))
    return row | {
        "gpu": ACCELERATORS[run["gpu"]],
        "model": run["model"].lower(),
        "num_requests": str(10 * int(run["concurrency"])),
        "kv_precision": "fp8" if dense and run["gpu"] != "H100" else "auto",
        "max_num_batched_tokens": "131072" if dense and amd else "8192",
        "gpu_memory_utilization": "0.94" if amd else "0.9",
    }


@dataclass
class Calibrator:
    program: Path

    def call(self, *arguments: str | Path) -> Any:
        """None when it refuses."""
        done = subprocess.run([self.program, "calibrate", "--json", *arguments], capture_output=True, text=True)
        if done.returncode:
            print(done.stderr, end="", file=sys.stderr)
        return None if done.returncode else json.loads(done.stdout)

    def on_rows(self, rows: list[Row], held_out: str) -> Any:
        with tempfile.NamedTemporaryFile("w", newline="", suffix=".csv") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
            file.flush()
            return self.call(file.name, "--set", "engine.version=0.10", "--hold-out", f"concurrency={held_out}")


def read_setups(data: Path) -> list[list[Row]]:
    setups: dict[tuple[str, ...], list[Row]] = {}
    for run in read_rows(data / "inferencemax.csv"):
        if run["engine"] == "vllm":
            setups.setdefault((run["gpu"], run["model"], run["precision"], run["tp"]), []).append(describe(run))
    return list(setups.values())


def each_setup(calibrator: Calibrator, data: Path) -> tuple[str, list[float]]:
    """The table, and the errors in TPOT."""
    setups = read_setups(data)
    reports = [report for rows in setups if (report := calibrator.on_rows(rows, "8,32"))]
    points = [point for report in reports for point in report["points"] if point["held_out"]]
    errors = {metric: [point["predicted"][metric] / point["measured"][metric] - 1 for point in points]
              for metric in METRICS}
    row = [f"{len(reports)} of {len(setups)}", str(len(points)), *map(spread, errors.values())]
    return table(["Setups accepted", "Runs held out", *METRICS.values()], [row]), errors["mean_tpot"]


def beyond_the_batches(calibrator: Calibrator, data: Path) -> str:
    points: dict[str, list[Any]] = {"16": [], "32": [], "64": []}
    for rows in read_setups(data):
        for point in calibrator.on_rows(rows, ",".join(points))["points"]:
            if point["held_out"]:
                points[rows[point["line"] - 2]["concurrency"]].append(point)
    return table(["Clients", *points],
                 ([title, *(spread([point[key]["mean_tpot"] / point["measured"]["mean_tpot"] - 1 for point in each])
                            for each in points.values())]
                  for title, key in (("Calibrated", "predicted"), ("Catalog", "predicted_before"))))


def replay_log(calibrator: Calibrator, data: Path) -> str:
    report = calibrator.call(data / "vllm-requests-rtxpro6000-llama8b.csv", "--model", "llama-3.1-8b",
                             "--accelerator", "rtx-pro-6000", "--set", "engine.max_num_seqs=128",
                             "--set", "engine.max_num_batched_tokens=2048", "--set", "engine.version=0.19")
    (half,) = [point for point in report["points"] if point["held_out"]]
    titles = {"mean_ttft": "Mean TTFT", "mean_e2e": "Mean end-to-end latency", "mean_tpot": "Mean TPOT"}
    return table(["Second half", "Measured", "Error with catalog constants", "Error once calibrated"],
                 ([title, f"{half['measured'][metric]:.3g} s",
                   *(f"{100 * (half[key][metric] / half['measured'][metric] - 1):+.1f}"
                     for key in ("predicted_before", "predicted"))] for metric, title in titles.items()))
