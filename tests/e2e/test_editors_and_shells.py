"""The JSON Schema, the man page, the completion scripts and --help, all made from the program's own tables."""

import json
import re
import subprocess

import jsonschema
import pytest
import yaml
from conftest import PROGRAM, ROOT
from rig import scenario, steady

SCENARIOS = sorted([*ROOT.glob("scenarios/*.yaml"), *ROOT.glob("tests/cases/*.yaml"),
                    *ROOT.glob("tools/benchmarks/*.yaml"), ROOT / "tests/formats/v1/scenario.yaml"])


def printed(*arguments):
    return subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, check=True).stdout


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(printed("schema"))
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


@pytest.fixture(scope="module")
def commands():
    """Each command's long options."""
    names = re.findall(r"^  ([a-z]+)  +[A-Z]", printed("--help"), re.M)
    assert {"run", "check", "completion"} <= set(names)
    return {name: re.findall(r"^ +(?:-\w, )?(--[\w-]+)", printed(name, "--help"), re.M) for name in names}


def faults(validator, document):
    return [f"{list(error.absolute_path)}: {error.message}" for error in validator.iter_errors(document)]


def test_every_shipped_scenario_fits_the_schema(validator):
    found = {path.name: faults(validator, yaml.safe_load(path.read_text())) for path in SCENARIOS}
    assert len(found) > 10 and not any(found.values()), {name: each for name, each in found.items() if each}


def test_a_resolved_scenario_fits_the_schema(validator, root):
    for name in "demo", "bursty-day", "faster-loading":
        assert not faults(validator, yaml.safe_load(printed("check", root / "scenarios" / f"{name}.yaml")))


@pytest.mark.parametrize("strategy", [
    {"scalling": {"policy": "fixed"}},
    {"scaling": {"policy": "fixd"}},
    {"scaling": {"policy": "fixed", "replicas": 1, "idle_timeout": "1m"}},
    {"scaling": {"policy": "fixed", "replicas": 1.5}},
    {"scaling": {"policy": "serverless", "target": 1, "idle_timeout": 60}},
    {"scaling": {"policy": "schedule", "windows": [{"replica": 1}]}},
    {"instance": {"gpus": 1, "price": 2}},
    {"instance": {"gpus": 0, "price": "2/h"}},
    {"pools": [{"purchase": "lease"}]},
    {"deployments": [{"engine": {"tensor_paralel": 2}}]},
    {"cold_start": {"provision": {"distribution": "uniform", "min": "1s", "max": "2s", "sigma": 1}}},
])
def test_the_schema_and_the_program_refuse_the_same_slip(validator, fleetcast, strategy):
    assert not faults(validator, scenario(steady("1/s")))
    assert faults(validator, scenario(steady("1/s"), **strategy))
    assert fleetcast.refusal(scenario(steady("1/s"), **strategy))


def test_the_schema_and_the_man_page_have_every_key_of_the_reference(validator):
    reference = printed("reference").partition("## Result variables")[0]
    keys = re.findall(r"^\| `([\w.\[\]]+)` \|", reference, re.M)
    man, schema = printed("reference", "--man"), json.dumps(validator.schema)
    assert len(keys) > 200
    assert [key for key in keys if f"\\fB\\&{key}\\fR" not in man] == []
    assert [key for key in keys if f'"{key.rpartition(".")[2]}": ' not in schema] == []


def test_every_command_has_examples_and_its_options_are_in_the_man_page(commands):
    man = printed("reference", "--man").replace("\\-", "-")
    for name, options in commands.items():
        section = man.partition(f'.SS "\\&{name} ')[2].partition(".SS")[0]
        assert "Examples:\n  # " in printed(name, "--help") and f"fleetcast \\&{name}" in section
        assert [option for option in options if f"\\fB{option}\\fR" not in section] == []


def test_bash_completes_commands_options_and_choices(commands, fleetcast):
    script = fleetcast.write("completion.bash", printed("completion", "bash"))

    def complete(*words):
        code = 'source "$0"; COMP_WORDS=(fleetcast "$@"); COMP_CWORD=$#; _fleetcast; echo "${COMPREPLY[*]}"'
        return subprocess.run(["bash", "-c", code, script, *words], capture_output=True, text=True).stdout.split()

    assert set(complete("")) == {*commands, "help"}
    assert complete("cat") == ["catalog"]
    assert complete("run", "--") == ["--help", *commands["run"]]
    assert complete("completion", "z") == ["zsh"]
    assert complete("run", "--jobs", "") == []
    assert "expected one of: bash, zsh, fish" in fleetcast("completion", "powershell", status=2).stderr
