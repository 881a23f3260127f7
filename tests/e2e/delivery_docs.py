"""Every command, Python block and whole scenario in the docs works, as does every shipped scenario.
tools/test-delivery runs this."""

import contextlib
import functools
import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import textwrap

import pytest
import yaml
from conftest import PROGRAM, ROOT, Command, Results
from production import readers_own

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SCENARIOS = sorted((ROOT / "scenarios").glob("*.yaml"))
COMMAND = re.compile(r"^(?: {4})?((?:build/)?fleetcast (?:.*\\\n)*.*|tools/demo\b.*)$", re.M)
QUOTED_OUTPUT = re.compile(r"(?:begins|ends):\n\n((?: {4}.*\n|\n(?= {4}))+)")
# So that a page need not repeat the steps of another.
NEEDS = {
    "decided.h5": "cp scenarios/rent-or-buy.yaml fleet.yaml && fleetcast run fleet.yaml -o decided.h5",
}


def furnish(folder):
    """A checkout's scenarios, and stand-ins for the reader's own files."""
    shutil.copytree(ROOT / "scenarios", folder / "scenarios")
    for name in "build", "docs", "tools":
        (folder / name).mkdir()
    (folder / "build" / "fleetcast").symlink_to(PROGRAM)
    demo = (ROOT / "tools" / "demo").read_text()
    (folder / "tools" / "demo").write_text(demo.replace("tools/setup build\n", ""))
    (folder / "tools" / "demo").chmod(0o755)

    log = (ROOT / "scenarios" / "sample-trace.csv").read_bytes()
    (folder / "requests.csv").write_bytes(log)
    (folder / "requests.csv.gz").write_bytes(gzip.compress(log))
    shutil.copy(ROOT / "scenarios" / "sample-dashboard.csv", folder / "week.csv")
    series = {"metric": {}, "values": [[1772409600 + 60 * i, "2.5"] for i in range(60)]}
    (folder / "rate.json").write_text(json.dumps({"data": {"resultType": "matrix", "result": [series]}}))
    (folder / "vms.csv").write_text("InstanceType,AcceleratorName,AcceleratorCount,MemoryGiB,Price,SpotPrice,Region\n"
                                    "p5.48xlarge,H100,8,2048,50,20,us-east-1\n")
    for clients, tpot in (1, 7), (4, 7.4), (16, 8.6), (64, 13):
        run = {"model_id": "meta-llama/Llama-3.1-8B", "request_rate": "inf", "max_concurrency": clients,
               "num_prompts": 100, "completed": 100, "total_input_tokens": 25_600, "total_output_tokens": 25_600,
               "mean_tpot_ms": tpot}
        (folder / f"run-{clients}.json").write_text(json.dumps(run))


def execute(command, folder):
    environment = {**os.environ, "PATH": f"{folder / 'build'}:{os.environ['PATH']}", "MPLBACKEND": "agg",
                   "PYTHONPATH": str(ROOT / "tools" / "python"), "FLEETCAST": PROGRAM}
    process = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert process.returncode == 0, f"{command[-1]}\n{process.stderr}"
    return process.stdout


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


@pytest.fixture(scope="module")
def as_it_stands(tmp_path_factory):
    """Runs a shipped scenario, once for all the tests that need it."""
    command = Command(tmp_path_factory.mktemp("shipped"))

    @functools.cache
    def run(name):
        process = command("run", ROOT / "scenarios" / f"{name}.yaml", "--json")
        return Results(command.directory / "results" / f"{name}.h5", process)

    return run


@pytest.fixture
def production(page, tmp_path, monkeypatch):
    """A page that imports gets a Prometheus of its own."""
    imports = '--prometheus "$PROMETHEUS"' in page.read_text()
    with readers_own(Command(tmp_path)) if imports else contextlib.nullcontext({}) as variables:
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        yield


@pytest.mark.usefixtures("production")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_what_a_page_shows_works(page, tmp_path, as_it_stands):
    text = page.read_text()
    furnish(tmp_path)
    if "results/demo.h5" in text:
        (tmp_path / "results").mkdir()
        shutil.copy(as_it_stands("demo").path, tmp_path / "results")
    for name, making in NEEDS.items():
        if name in text:
            execute(["bash", "-c", making], tmp_path)

    # Prose may start a line with the program's name, so a command is indented or in a fence.
    fenced = "".join(blocks(text, "sh"))
    commands = [found for found in COMMAND.finditer(text) if found[0].startswith(" ") or found[0] in fenced]
    for command, following in zip(commands, [*commands[1:], None]):
        printed = execute(["bash", "-eo", "pipefail", "-c", command[1]], tmp_path)
        for quoted in QUOTED_OUTPUT.findall(text, command.end(), following.start() if following else len(text)):
            for line in textwrap.dedent(quoted).splitlines():
                assert " ".join(line.split()) in " ".join(printed.split()), f"{command[1]} prints:\n{printed}"

    for code in blocks(text, "python"):
        execute([sys.executable, "-c", code], tmp_path)
    for scenario in blocks(text, "yaml"):
        if all(re.search(rf"^{key}:", scenario, re.M) for key in ("duration", "workloads", "strategies")):
            (tmp_path / "shown.yaml").write_text(scenario)
            execute([PROGRAM, "check", "shown.yaml"], tmp_path)


def test_the_policy_of_the_architecture_page_compiles(tmp_path):
    (policy,) = blocks((ROOT / "docs" / "architecture.md").read_text(), "c")
    (tmp_path / "policy.c").write_text(policy)
    execute(["cc", "-Wall", "-Werror", "-D_GNU_SOURCE", f"-I{ROOT}", "-c", "policy.c"], tmp_path)


@pytest.mark.parametrize("path", SCENARIOS, ids=lambda path: path.name)
def test_a_shipped_scenario_runs_as_it_stands(as_it_stands, path):
    if "strategies" in yaml.safe_load(path.read_text()):
        assert sum(each["requests"] > 0 for each in json.loads(as_it_stands(path.stem).stdout)["strategies"]) > 1
    else:
        assert any(f"fleetcast plan scenarios/{path.name}" in page.read_text() for page in PAGES)


def test_on_a_bursty_day_only_foresight_avoids_breaches(as_it_stands):
    shown = json.loads(as_it_stands("bursty-day").stdout)
    meeting = {strategy["name"]: strategy["cost"] for strategy in shown["strategies"] if strategy["meets_sla"]}
    assert sorted(meeting, key=meeting.get) == ["oracle", "hpa-with-schedule", "fixed-for-peak"]
    assert shown["cheapest"] == "hpa-with-schedule"


def test_a_comparison_across_accelerators_says_how_far_it_holds(as_it_stands):
    assert "cannot decide a purchase" in as_it_stands("which-gpu").stderr
