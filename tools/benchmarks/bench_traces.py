"""How fast a large trace loads, in how much memory, and that a sweep loads it once."""

import json
import random
from datetime import datetime, timedelta
from pathlib import Path

from harness import FLEETCAST, Setting, execute, judge

ROWS_A_MINUTE, MINUTES_A_WEEK, VARIANTS = 2700, 7 * 24 * 60, 8
SCENARIO = """
duration: 1m
workloads:
  chat: {trace: {file: trace}}
strategies:
  fixed:
    instance: {gpus: 1, price: 1/h}
    engine: {step_time: {base: 10ms, per_token: 1us, per_context_token: 0}}
    scaling: {policy: fixed, replicas: 8}
"""
SWEEP = f"sweep:\n  workloads.chat.scale: {[1 + variant / 4 for variant in range(VARIANTS)]}\n"


def write_azure(path: Path, minutes: int) -> int:
    """Rows as in Azure's week of 2024. Every minute has the same ones, which the reader cannot know."""
    draw = random.Random(1)
    seconds = sorted(draw.uniform(0, 59.999) for _ in range(ROWS_A_MINUTE))
    minute = "".join(
        f"@:{second:09.6f}+00:00,{int(draw.lognormvariate(6.7, 1)) + 1},{int(draw.expovariate(0.01)) + 1}\r\n"
        for second in seconds
    ).encode()
    with path.open("wb") as file:
        file.write(b"TIMESTAMP,ContextTokens,GeneratedTokens\r\n")
        for index in range(minutes):
            start = datetime(2024, 5, 12) + timedelta(minutes=index)
            file.write(minute.replace(b"@", f"{start:%Y-%m-%d %H:%M}".encode()))
    return minutes * ROWS_A_MINUTE


def write_mooncake(path: Path, rows: int) -> int:
    """Conversations of four turns under one system prompt, each turn eight blocks longer."""
    with path.open("w") as file:
        for row in range(rows):
            first = 1 + row // 4 * 40
            ids = [0, *range(first, first + 8 * (row % 4 + 1))]
            record = {"timestamp": 300 * row, "input_length": 512 * len(ids), "output_length": 300, "hash_ids": ids}
            file.write(json.dumps(record) + "\n")
    return rows


def load(scratch: Path, name: str, rows: int, scenario: str) -> tuple[float, float, float]:
    """CPU seconds, megabytes read in each, and peak megabytes."""
    (scratch / "trace.yaml").write_text(scenario)
    output = scratch / "trace.h5"
    tries = []
    for _ in range(2):
        tries.append(execute([FLEETCAST, "run", str(scratch / "trace.yaml"), "-j", "1", "-o", str(output)])[1:])
        output.unlink()
    seconds, peak = min(tries)
    size = (scratch / "trace").stat().st_size / 1e6
    print(f"{name:<30}{rows:>12,}{size:>8.0f}{seconds:>8.2f}{size / seconds:>8.0f}{peak:>9.0f}", flush=True)
    return seconds, size / seconds, peak


def run(setting: Setting) -> list[bool]:
    scratch, part = setting.scratch, 10 if setting.quick else 1
    print(f"{'':<30}{'rows':>12}{'MB':>8}{'CPU s':>8}{'MB/s':>8}{'peak MB':>9}")
    *_, own = load(scratch, "a minute of CSV", write_azure(scratch / "trace", 1), SCENARIO)
    load(scratch, "JSON Lines with prefix hashes", write_mooncake(scratch / "trace", 400_000 // part), SCENARIO)
    rows = write_azure(scratch / "trace", MINUTES_A_WEEK // part)
    once, speed, memory = load(scratch, "CSV like Azure's week", rows, SCENARIO)
    swept, _, swept_memory = load(scratch, f"the same, {VARIANTS} variants", rows, SCENARIO + SWEEP)
    (scratch / "trace").unlink()
    print()
    return [
        judge("megabytes of trace loaded a second", speed, 150, at_least=True),
        judge("peak bytes a row, beyond a small trace's run", (max(memory, swept_memory) - own) * 1e6 / rows, 24),
        judge(f"time for {VARIANTS} variants, over one's", swept / once, 2),
    ]
