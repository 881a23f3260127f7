"""`fleetcast plan` on the catalog, and its budgets, files and refusals."""

import json
import re
import signal
import subprocess
import time

import pytest
import yaml
from conftest import PROGRAM, ROOT
from pytest import approx
from rig import trace
from test_plan import fixed, plan, servers

L40S, MI300X = 1.09, 2.39  # an hour at RunPod


def chat(model="llama-3.1-8b", rate="4/s", **limits):
    workload = {"model": model, "arrivals": {"rate": rate}, "input_tokens": 500, "output_tokens": 30}
    workload["sla"] = {"ttft": "1s", "tpot": "50ms"}
    limits = {"spot": False, "longest_term": 0, "policies": "fixed", **limits}
    return {"duration": "10m", "uncertainty": "none", "workloads": {"chat": workload}, "plan": limits}


def test_a_close_call_between_accelerators_asks_for_a_calibration(fleetcast):
    scenario = chat(rate="100/s", instances=["lab/one", "lab/two"], finalists=2) | {"duration": "2m"}
    twin = {"memory": "48GiB", "memory_bandwidth": "1TB/s", "tflops": 200}
    prices = {"one": "1/h", "two": "1.05/h"}
    instances = {f"lab/{name}": {"accelerator": name, "gpus": 1, "price": price} for name, price in prices.items()}
    scenario["catalog"] = {"accelerators": {"one": twin, "two": twin}, "instances": instances}
    scenario["defaults"] = {"engine": {"max_num_seqs": 64, "max_num_batched_tokens": 2048}}
    answer = plan(fleetcast, scenario)
    assert answer["winner"].startswith("lab/one, fixed")
    assert any("could flip the choice" in line and "lab/two" in line for line in answer["cautions"])
    assert 0.25 < answer["finalists"][1]["chance_cheaper"] < 0.5
    assert any(re.search(r"With one steps \d+% slower, which is within", line) for line in answer["verdict"])
    assert "fleetcast calibrate one-*.json --model llama-3.1-8b --accelerator one" in answer["benchmark"]
    assert "--max-num-seqs 64 --max-num-batched-tokens 2048" in answer["settings"][0]["vllm"]
    subprocess.run(["bash", "-n"], input=answer["benchmark"], text=True, check=True)


def test_a_winner_that_is_no_gpu_is_called_a_guess(fleetcast):
    scenario = chat(rate="0.5/s", instances=["aws/inf2.xlarge", "runpod/mi300x"], stress=False)
    scenario["defaults"] = {"engine": {"max_num_seqs": 16, "max_num_batched_tokens": 2048}}
    verdict = " ".join(plan(fleetcast, scenario)["verdict"])
    assert "inferentia2 are a rough guess" in verdict and "on GPUs is runpod/mi300x, fixed 1, at 1,745" in verdict


def test_a_schedule_on_a_recording_is_said_to_have_hindsight(fleetcast):
    schedule = {"policy": "schedule", "windows": [{"to": "00:10", "replicas": 1}]}
    strategies = {"timed": {"scaling": schedule}, "always": {"scaling": {"policy": "fixed", "replicas": 1}}}
    scenario = servers(strategies=strategies, plan={"stress": False})
    scenario["workloads"]["main"] = {"trace": {"file": trace(fleetcast, [(0, 1), (60, 1)])["trace"], "loop": False}}
    scenario["workloads"]["main"]["sla"] = {"ttft": "2s"}
    cautions = " ".join(plan(fleetcast, scenario)["cautions"])
    assert "has hindsight" in cautions and "with no schedule is always, at 730.00" in cautions


def test_precisions_and_models_are_tried_only_when_allowed(fleetcast):
    scenario = chat("llama-3.1-70b", "6/min", instances="runpod/h100-sxm", stress=False) | {"duration": "2h"}
    scenario["defaults"] = {"engine": {"max_num_seqs": 16, "max_num_batched_tokens": 2048}}
    assert "does not fit" in plan(fleetcast, scenario, status=3)["verdict"][0]
    assert "70b at fp8" in plan(fleetcast, scenario, "plan.precisions=[bf16, fp8]")["verdict"][1]
    assert "llama-3.1-8b at bf16" in plan(fleetcast, scenario, "plan.models=llama-3.1-8b")["verdict"][1]


def test_block_scaled_experts_are_spread_whole_where_eight_gpus_would_cut_a_block(fleetcast):
    """An expert of 1,536 columns leaves each of eight GPUs 192, which is a block and a half."""
    scenario = chat("minimax-m2.5", instances=["aws/p5.48xlarge"], stress=False)
    scenario["defaults"] = {"engine": {"max_model_len": 8192}}
    plan(fleetcast, scenario)
    tried = fleetcast("export", "plan.h5", "plan").stdout
    assert "tp8 ep8" in tried and "tp8," not in tried
    assert " ep8" in plan(fleetcast, scenario, "defaults.engine.tensor_parallel=8")["winner"]
    pinned = plan(fleetcast, scenario, "defaults.engine.tensor_parallel=8", "defaults.engine.expert_parallel=1")
    assert "unlikely to start: engines load block-scaled fp8 weights only in whole blocks" in str(pinned)
    query = "catalog", "aws/p5.48xlarge", "--model", "qwen3-coder-480b-a35b", "--precision", "fp8"
    (fit,) = fleetcast.json(*query)["fits"]
    assert (fit["tensor_parallel"], fit["expert_parallel"]) == (8, 8)


def test_hardware_with_no_kernels_for_the_precision_is_the_last_resort(fleetcast):
    scenario = chat(rate="6/min", instances=["mine/old", "runpod/h100-sxm"], stress=False) | {"duration": "2h"}
    scenario["catalog"] = {"instances": {"mine/old": {"accelerator": "v100-sxm2", "gpus": 1, "price": "0.1/h"}}}
    scenario["defaults"] = {"engine": {"precision": "fp4"}}
    answer = plan(fleetcast, scenario)
    assert answer["winner"].startswith("runpod/h100-sxm") and "no kernels for fp4 weights on v100" in str(answer)
    assert plan(fleetcast, scenario, "defaults.engine.precision=int4")["winner"].startswith("mine/old")
    alone = plan(fleetcast, scenario, "plan.instances=mine/old")
    assert alone["winner"].startswith("mine/old") and "It is unlikely to start" in str(alone)
    scenario["catalog"]["accelerators"] = {"v100-sxm2": {"no_kernels_for": []}}
    assert plan(fleetcast, scenario)["winner"].startswith("mine/old")


def test_a_fleet_is_sized_for_what_its_cache_leaves_to_compute(fleetcast):
    # One replica could compute under ten of these prompts a second, were they not cached.
    scenario = chat(rate="60/s", instances="runpod/h100-sxm", stress=False) | {"duration": "3m"}
    scenario["workloads"]["chat"] |= {"shared_prefix": 8000, "input_tokens": 20, "output_tokens": 3}
    scenario["defaults"] = {"router": "prefix-affinity", "engine": {"max_num_seqs": 64, "max_num_batched_tokens": 8192}}
    answer = plan(fleetcast, scenario)
    assert answer["winner"] == "runpod/h100-sxm, fixed 1"
    assert answer["oracle"]["monthly_cost"] == approx(answer["finalists"][0]["monthly_cost"])
    assert answer["settings"][0]["relies_on"] == "router"


@pytest.mark.parametrize(
    "model, accelerator, engine",
    [
        ("llama-3.1-8b", "l40s", {}),
        ("llama-3.1-70b", "mi300x", {"precision": "fp8", "kv_precision": "fp8"}),
        ("gpt-oss-120b", "mi300x", {}),
        ("llama-3.1-8b", "h100-sxm", {"profile": str(ROOT / "tests/formats/v1/profile.yaml")}),
    ],
)
def test_step_times_are_stressed_by_the_error_that_a_run_states(fleetcast, model, accelerator, engine):
    only = {"instance": {"accelerator": accelerator, "gpus": 1, "price": "1/h"}, "engine": engine}
    only["scaling"] = {"policy": "fixed", "replicas": 1}
    scenario = chat(model, "1/min") | {"plan": {}, "strategies": {"only": only}}
    scenario["workloads"]["chat"]["sla"] = {"target": "50%"}
    (run,) = fleetcast.json("run", fleetcast.scenario(scenario))["strategies"]
    conditions = [each["condition"] for each in plan(fleetcast, scenario)["stress"]]
    assert f"{accelerator} steps {run['step_time_error']:.0%} slower" in conditions


def test_a_profile_is_used_for_its_own_accelerator(fleetcast, root):
    profile = root / "tests" / "formats" / "v1" / "profile.yaml"
    measured = yaml.safe_load(profile.read_text())["accelerator"]
    scenario = chat(instances=["lab/measured", "runpod/mi300x"], profiles=str(profile), stress=False)
    scenario["catalog"] = {"instances": {"lab/measured": {"accelerator": measured, "gpus": 1, "price": "1/h"}}}
    scenario["defaults"] = {"engine": {"max_num_seqs": 16, "max_num_batched_tokens": 2048}}
    answer = plan(fleetcast, scenario, flags=["-o", "winner.yaml"])
    assert [each["name"] for each in answer["finalists"]] == ["lab/measured, fixed 1", "runpod/mi300x, fixed 1"]
    assert fleetcast.json("run", "winner.yaml", "-o", "again.h5")["cheapest"] == answer["winner"]
    assert "profile:" in (fleetcast.directory / "winner.yaml").read_text()


def test_each_model_gets_its_own_hardware(fleetcast):
    scenario = chat(rate="1/s", instances=["runpod/l40s", "runpod/mi300x"], stress=False, finalists=1)
    scenario["workloads"]["large"] = scenario["workloads"]["chat"] | {"model": "qwen3-32b"}
    scenario["defaults"] = {"engine": {"max_num_seqs": 16, "max_num_batched_tokens": 2048}}
    answer = plan(fleetcast, scenario)
    assert answer["winner"] == "runpod/l40s, fixed 1 + runpod/mi300x, fixed 1"
    assert answer["finalists"][0]["monthly_cost"] == approx(730 * (L40S + MI300X))


def test_the_printed_manifest_is_the_winners_autoscaler(fleetcast):
    scenario = servers(ttft="30s", plan={"policies": "autoscaled", "stress": False, "finalists": 1, "mitigations": []})
    answer = plan(fleetcast, scenario, flags=["-o", "winner.yaml"])
    winner = yaml.safe_load((fleetcast.directory / "winner.yaml").read_text())
    expected = fleetcast.run(winner).summary()
    deployment = winner["strategies"][answer["winner"]]["deployments"][0]
    manifest = fleetcast.write("keda.yaml", answer["settings"][0]["autoscaler"])
    deployment["scaling"] = {"manifest": str(manifest), "initial": deployment["scaling"]["initial"]}
    pasted = fleetcast.run(winner).summary()
    assert (pasted.cost, pasted.cold_starts) == (expected.cost, expected.cold_starts)


def test_a_budget_of_runs_repeats_on_any_threads_and_resumes(fleetcast):
    whole = plan(fleetcast, fixed(), flags=["-j", 1])
    assert whole["complete"] and plan(fleetcast, fixed(), flags=["-j", 3]) == whole

    starved = plan(fleetcast, fixed(), status=3, flags=["--runs", 4])
    assert (starved["winner"], starved["runs"]) == (None, 4)
    assert "within the budget" in starved["verdict"][0]
    short = plan(fleetcast, fixed(), flags=["--runs", 14])
    assert (short["winner"], short["runs"], short["complete"], short["stress"]) == (whole["winner"], 14, False, [])

    with open(fleetcast.directory / "plan.h5.runs", "ab") as runs:
        runs.write(b"half of a record")
    resumed = fleetcast("plan", "scenario.yaml", "--results", "plan.h5", "--json")
    assert "Took over 14 runs" in resumed.stderr
    assert json.loads(resumed.stdout) == whole


def test_a_finished_plan_keeps_just_its_own_runs_for_the_next_question(fleetcast):
    command = "plan", fleetcast.scenario(fixed()), "--results", "plan.h5", "--json"
    first, again = fleetcast(*command), fleetcast(*command)
    assert again.stdout == first.stdout and f"Took over {json.loads(first.stdout)['runs']} runs" in again.stderr
    fleetcast(*command, "--set", "seed=2")
    assert "Took over" not in fleetcast(*command).stderr


def test_a_slow_plan_carries_on_without_its_stresses(fleetcast):
    whole = plan(fleetcast, fixed(), "plan.stress=false")
    plan(fleetcast, fixed(), flags=["--runs", 14])
    resumed = fleetcast("plan", "scenario.yaml", "--results", "plan.h5", "--json", "--set", "plan.stress=false")
    assert "Took over" in resumed.stderr and json.loads(resumed.stdout) == whole


def test_runs_of_a_changed_scenario_are_not_taken_over(fleetcast):
    plan(fleetcast, fixed(), flags=["--runs", 14])
    assert "Took over" not in fleetcast("plan", "scenario.yaml", "--results", "plan.h5", "--set", "seed=2").stderr
    edited = fleetcast.scenario(fixed(rate="2.6/s") | {"seed": 2})
    assert "Took over" not in fleetcast("plan", edited, "--results", "plan.h5").stderr


def test_an_edited_quote_keeps_the_search_and_gives_the_answer_of_a_fresh_plan(fleetcast):
    def quoted(price):
        return servers(plan={"policies": "fixed", "quotes": [{"term": "1y", "price": price}]})

    fleetcast("plan", fleetcast.scenario(quoted("0.5/h")), "--results", "plan.h5")
    again = fleetcast("plan", fleetcast.scenario(quoted("0.4/h")), "--results", "plan.h5", "--json")
    (fleetcast.directory / "plan.h5.runs").unlink()
    fresh = plan(fleetcast, quoted("0.4/h"))
    assert "Took over" in again.stderr and json.loads(again.stdout) == fresh
    assert fresh["finalists"][0]["monthly_cost"] == approx(0.4 * 730 * fresh["purchases"][0]["count"])
    fleetcast("plan", fleetcast.scenario(quoted("0.5/h")), "--results", "dearer.h5")
    assert re.search(r"plan\.quotes.*0\.5/h.*0\.4/h", fleetcast("compare", "dearer.h5", "plan.h5").stdout)


def test_it_stops_for_a_signal_or_the_clock_and_holds_its_lock(fleetcast):
    assert plan(fleetcast, fixed(duration="3d"), status=3, flags=["--time", "1ms"])["winner"] is None
    endless = fleetcast.scenario(fixed(duration="10d", replications=5000))
    runs = fleetcast.directory / "long.h5.runs"
    with subprocess.Popen([PROGRAM, "plan", endless, "--results", "long.h5"], cwd=fleetcast.directory) as process:
        while process.poll() is None and not (runs.exists() and runs.stat().st_size > 100):
            time.sleep(0.01)
        second = fleetcast("plan", endless, "--results", "long.h5", status=2)
        process.send_signal(signal.SIGINT)
    assert "another plan is writing" in second.stderr
    assert process.returncode == 130 and runs.exists()


@pytest.mark.parametrize(
    "scenario, setting, message",
    [
        (chat(), "plan.providers=[asw]", "did you mean 'aws'?"),
        (chat(), "plan.budget=100", "a price with a unit"),
        (chat(), "defaults.scaling.policy=hpa", "plan chooses the autoscaler"),
        (chat(), "defaults.engine.step_time.base=1ms", "state defaults.instance too"),
        (chat(), "workloads.chat.model=null", "needs a `model`"),
        (chat(precisions="fp8"), "defaults.engine.precision=bf16", "keep one of them"),
        (fixed(), "sweep={defaults.instance.price: [1/h, 2/h]}", "not a strategy's to choose"),
        (fixed(), "plan.precisions=[fp8]", "this scenario lists its own"),
        (fixed(), "sweep={workloads.main.arrivals.rate: [1/s, 2/s]}", "not a strategy's to choose"),
    ],
)
def test_what_it_would_have_to_ignore_is_refused(fleetcast, scenario, setting, message):
    assert message in fleetcast("plan", fleetcast.scenario(scenario), "--set", setting, status=2).stderr


def test_a_null_is_as_good_as_no_key(fleetcast):
    scenario = chat(rate="1/s", instances="runpod/l40s", stress=False, finalists=1, precisions="bf16")
    scenario["defaults"] = {"engine": {"max_num_seqs": 16, "max_num_batched_tokens": 2048}}
    plain = plan(fleetcast, scenario)
    keys = ["instance", "purchase", "ownership", "pools", "scaling.policy", "router", "engine.precision"]
    assert plan(fleetcast, scenario, "strategies=null", *(f"defaults.{key}=null" for key in keys)) == plain
    assert plan(fleetcast, fixed([6], plan={"precisions": None, "stress": False}))["feasible"]


def test_it_will_not_overwrite_its_scenario(fleetcast):
    path = fleetcast.scenario(fixed())
    before = path.read_text()
    fleetcast("plan", path, "-o", path, status=2)
    assert path.read_text() == before


def test_the_shipped_example_is_ten_lines_and_valid(fleetcast, root):
    path = root / "scenarios" / "plan-70b.yaml"
    assert len(path.read_text().splitlines()) == 10
    assert fleetcast("check", path).stderr == ""


def test_a_quote_with_nodes_to_spare_does_not_hide_a_close_call(fleetcast):
    quotes = [{"instance": f"lab/{name}", "term": "1y", "price": price, "min": 8, "max": 8}
              for name, price in (("one", "0.1/h"), ("two", "0.105/h"))]
    scenario = chat(rate="100/s", instances=["lab/one", "lab/two"], finalists=2, quotes=quotes, longest_term="1y")
    twin = {"memory": "48GiB", "memory_bandwidth": "1TB/s", "tflops": 200}
    instances = {f"lab/{name}": {"accelerator": name, "gpus": 1, "price": "1/h"} for name in ("one", "two")}
    scenario["catalog"] = {"accelerators": {"one": twin, "two": twin}, "instances": instances}
    scenario["defaults"] = {"engine": {"max_num_seqs": 64, "max_num_batched_tokens": 2048}}
    assert 0.25 < plan(fleetcast, scenario | {"duration": "2m"})["finalists"][1]["chance_cheaper"] < 0.5


def test_the_price_to_watch_may_be_of_an_instance_that_is_no_finalist(fleetcast):
    prices = {"lab/cheap": "1/h", "lab/next": "1.25/h", "lab/dear": "2/h"}
    scenario = chat(instances=list(prices), finalists=1) | {"duration": "2m"}
    instances = {name: {"accelerator": "l40s", "gpus": 1, "price": price} for name, price in prices.items()}
    answer = plan(fleetcast, scenario | {"catalog": {"instances": instances}})
    assert "lab/next gets 20% cheaper" in [each["text"] for each in answer["plan_again"]]
