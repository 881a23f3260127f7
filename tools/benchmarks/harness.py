"""Runs commands, and judges their CPU time and peak memory against targets."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FLEETCAST = os.environ.get("FLEETCAST", str(ROOT / "build" / "fleetcast"))
BARE, BARE_REQUESTS = "bare loop", 5_000_000


@dataclass
class Setting:
    scratch: Path
    quick: bool


@dataclass
class Measurement:
    requests: float
    seconds: float
    megabytes: float

    @property
    def rate(self) -> float:
        return self.requests / self.seconds


def execute(command: list[str]) -> tuple[str, float, float]:
    """The command's output, CPU seconds and peak megabytes."""
    if "--results" in command:  # a plan would otherwise take over an earlier one's runs
        Path(command[command.index("--results") + 1] + ".runs").unlink(missing_ok=True)
    with tempfile.TemporaryFile("w+") as errors:
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as process:
            assert process.stdout
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            errors.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{errors.read()}")
    return output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def simulation(scratch: Path, scenario: str, settings: list[str], *flags: str) -> list[str]:
    command = [FLEETCAST, "run", str(ROOT / "tools" / "benchmarks" / f"{scenario}.yaml")]
    command += ["-j", "1", "--json", "-o", str(scratch / "results.h5"), *flags]
    return command + [word for setting in settings for word in ("--set", setting)]


def bare_loop() -> list[str]:
    """The yardstick's work, on the program that is built beside fleetcast."""
    build = Path(FLEETCAST).parent
    subprocess.run(["cmake", "--build", build, "--target", "bare_loop"], check=True, stdout=subprocess.DEVNULL)
    return [str(build / "bare_loop"), "leap", str(BARE_REQUESTS), "8", "10", "200"]


def measure(commands: dict[str, list[str]], rounds: int) -> list[Measurement]:
    """The commands take turns and the fastest try counts, so that a busy spell does not skew their ratios."""
    print(f"{'':<36}{'requests':>13}{'CPU s':>9}{'requests/CPU-s':>15}{'peak MB':>9}")
    tries = [[execute(command) for command in commands.values()] for _ in range(rounds)]
    measurements = []
    for index, name in enumerate(commands):
        output, seconds, megabytes = min((each[index] for each in tries), key=lambda attempt: attempt[1])
        requests = BARE_REQUESTS if name == BARE else json.loads(output)["strategies"][0]["requests"]
        rate = f"{requests / seconds:,.0f}" if requests > 1 else "-"
        memory = "-" if name == BARE else f"{megabytes:.1f}"
        print(f"{name:<36}{requests:>13,.0f}{seconds:>9.2f}{rate:>15}{memory:>9}", flush=True)
        measurements.append(Measurement(requests, seconds, megabytes))
    return measurements


def judge(name: str, value: float, limit: float, at_least: bool = False) -> bool:
    met = value >= limit if at_least else value <= limit
    target = f"{'at least' if at_least else 'at most'} {limit:.3g}"
    print(f"{name:<52}{value:>7.2f}  {target:<16}{'met' if met else 'MISSED'}")
    return met
