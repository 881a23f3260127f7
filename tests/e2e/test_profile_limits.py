"""A profile's narrow error holds only for traffic like that which it measured."""

import re

import pytest
import yaml
from conftest import ROOT
from test_futures import CERTAIN
from test_plan import plan

# Llama-3.1-8B on an H100, at 1,000 tokens in, 200 out, and 1 to 61 requests in a step. It decodes a step in 12 ms
# alone, and in about 26 ms at 64. The replica has room for over 300 such requests.
PROFILE = yaml.safe_load((ROOT / "tests/formats/v1/profile.yaml").read_text())
CALIBRATED = yaml.safe_load((ROOT / "models/catalog/errors.yaml").read_text())["errors"]["calibrated"]["step_time"]
FLEET = {"instance": {"accelerator": "h100-sxm", "gpus": 1, "price": "3/h"},
         "scaling": {"policy": "fixed", "replicas": 1}}


def chat(rate="1/s", **keys):
    return {"model": "llama-3.1-8b", "arrivals": {"rate": rate}, "input_tokens": 1000, "output_tokens": 200, **keys}


def scenario(*workloads, profile=PROFILE, **engine):
    return {"duration": "2m", "workloads": {f"w{i}": each for i, each in enumerate(workloads)}, "defaults": FLEET,
            "strategies": {"fitted": {"engine": {"profile": profile, **engine}}, "catalog": {"engine": engine}}}


def is_calibrated(fleetcast, content):
    fitted, catalog = fleetcast.json("check", fleetcast.scenario(content))["pools"]
    trusted = fitted["performance_basis"] == "calibrated"
    assert (fitted["step_time_error"] == CALIBRATED) == trusted
    assert CALIBRATED <= fitted["step_time_error"] <= catalog["step_time_error"]
    assert CALIBRATED < 0.1 < 0.2 < catalog["step_time_error"]
    if "tokens is far" in fitted["fit"]:  # only a larger or smaller batch keeps some of the calibration
        assert fitted["step_time_error"] == catalog["step_time_error"]
    assert ("that its profile was measured at" in fitted["fit"]) != trusted
    return trusted


def clients(count):
    return chat(arrivals={"process": "closed", "clients": count})


@pytest.mark.parametrize("workloads, trusted", [
    ([chat(input_tokens=2000)], True),
    ([chat(input_tokens=2001)], False),
    ([chat(input_tokens=249)], False),
    ([chat(output_tokens=401)], False),
    ([chat(shared_prefix={"tokens": 5000})], False),
    # Each turn adds 1,200 tokens, so two have a mean prompt of 1,600, and three of 2,200.
    ([chat(conversation={"turns": 2, "gap": "10s"})], True),
    ([chat(conversation={"turns": 3, "gap": "10s"})], False),
    ([chat(conversation={"turns": 3, "pause": "10s"})], False),
    # The mean prompt is 1,490, but a third of the tokens are in the long ones.
    ([chat(), chat("0.01/s", input_tokens=50000)], False),
    ([chat(), chat("0.01/s", input_tokens=10)], True),
    ([clients(122)], True),
    ([clients(123)], False),
    # By Little's law 10 a second keep about 40 in flight, and 100 are more than a replica can serve.
    ([chat("10/s")], True),
    ([chat("100/s")], False),
    ([chat("100/s", sla={"tpot": "25ms"})], True),
    ([chat(arrivals={"rate": "1/s", "bursts": {"factor": 50, "lasting": "1m", "gap": "10h"}})], False),
])
def test_the_error_grows_far_outside_the_measurements(fleetcast, workloads, trusted):
    assert is_calibrated(fleetcast, scenario(*workloads)) == trusted


def test_a_replica_that_cannot_hold_more_than_was_measured_stays_calibrated(fleetcast):
    assert is_calibrated(fleetcast, scenario(chat("100/s"), max_num_seqs=100))
    assert is_calibrated(fleetcast, scenario(chat("100/s"), kv_cache_tokens=110_000))


@pytest.mark.parametrize("scaling, trusted", [
    ({"policy": "fixed", "replicas": 5}, True),
    ({"policy": "fixed", "replicas": 4}, False),
    ({"policy": "keda", "target": 122, "min": 1, "max": 5}, True),
    ({"policy": "keda", "target": 123, "min": 1, "max": 5}, False),
    ({"policy": "keda", "target": 10, "min": 1, "max": 4}, False),
    ({"policy": "keda", "target": 200, "min": 5, "max": 9}, True),
])
def test_a_fleet_that_spreads_its_load_stays_calibrated(fleetcast, scaling, trusted):
    """600 clients are 120 on each of five replicas, and 150 on four."""
    assert is_calibrated(fleetcast, scenario(clients(600)) | {"defaults": FLEET | {"scaling": scaling}}) == trusted


@pytest.mark.parametrize("opens, trusted", [("12:00", True), ("13:00", False)])
def test_a_schedule_is_judged_by_the_replicas_that_it_has_at_each_hour(fleetcast, opens, trusted):
    """The morning's 2 requests a second suit one replica, and the afternoon's 98 suit ten."""
    content = scenario(chat(arrivals={"rate": "2/s", "cycles": [{"period": "24h", "factors": [1, 49]}]}))
    scaling = {"policy": "schedule", "min": 1, "windows": [{"from": opens, "to": "24:00", "replicas": 10}]}
    assert is_calibrated(fleetcast, content | {"duration": "1d", "defaults": FLEET | {"scaling": scaling}}) == trusted


@pytest.mark.parametrize("tokens, rate, trusted", [(1000, 1, True), (9000, 1, False), (1000, 100, False)])
def test_a_log_is_judged_by_its_rows(fleetcast, tokens, rate, trusted):
    rows = "".join(f"{i / rate},{tokens},200\n" for i in range(120 * rate))
    log = fleetcast.write("log.csv", "timestamp,input_tokens,output_tokens\n" + rows)
    assert is_calibrated(fleetcast, scenario({"model": "llama-3.1-8b", "trace": str(log)})) == trusted


def test_each_variant_of_a_sweep_has_its_own_error(fleetcast):
    content = scenario(chat()) | {"sweep": {"workloads.w0.input_tokens": [1000, 5000]}}
    del content["strategies"]["catalog"]
    near, far = fleetcast.json("run", fleetcast.scenario(content))["strategies"]
    assert near["step_time_error"] < 0.1 < 0.2 < far["step_time_error"]


def test_a_run_of_futures_says_why_its_error_is_wider(fleetcast):
    content = scenario(chat("0.2/s", input_tokens=5000)) | {"uncertainty": "auto", "replications": 2}
    results = fleetcast.run(content)
    assert "step times on h100-sxm are estimated for this traffic" in results.stderr


def test_a_knee_beyond_the_measurements_is_an_estimate(fleetcast):
    knee = fleetcast.json("knee", "--model", "llama-3.1-8b", "--accelerator", "h100-sxm", "--concurrency", 2,
                          "--input-tokens", 9000, "--profile", ROOT / "tests/formats/v1/profile.yaml")
    assert knee["performance_basis"] == "estimated" and knee["step_time_error"] > 0.2


def test_a_plan_offers_a_benchmark_that_would_cover_the_traffic(fleetcast):
    workloads = [chat("30/s", sla={"tpot": "40ms"}),
                 chat("0.5/s", input_tokens=20000, output_tokens=2000, sla={"tpot": "40ms"})]
    content = scenario(*workloads) | {"defaults": {}, "uncertainty": "none"}
    del content["strategies"]
    content["catalog"] = {"instances": {"lab/h100": FLEET["instance"]}}
    content["plan"] = {"instances": ["lab/h100"], "profiles": [str(ROOT / "tests/formats/v1/profile.yaml")],
                       "policies": ["fixed"], "longest_term": 0, "spot": False}
    answer = fleetcast.json("plan", fleetcast.scenario(content))
    assert any(re.fullmatch(r"h100-sxm steps 2\d% slower", each["condition"]) for each in answer["stress"])
    most, shorter, longer, output = map(int, re.search(
        r"(\d+); do for input in (\d+) (\d+);.*--random-output-len (\d+)", answer["benchmark"], re.S).groups())
    measured = {"input_tokens": {"min": shorter, "max": longer}, "output_tokens": {"min": output, "max": output},
                "sequences": {"min": 1, "max": most}}
    fleet = FLEET | {"scaling": {"policy": "fixed", "replicas": int(re.search(r"fixed (\d+)", answer["winner"])[1])}}
    content = scenario(*workloads, profile=PROFILE | {"measured": measured})
    assert is_calibrated(fleetcast, content | {"defaults": fleet})


def test_each_finalist_is_stressed_by_its_own_error(fleetcast):
    content = scenario(chat(sla={"tpot": "15ms"})) | {"uncertainty": "none"}
    content["strategies"]["catalog"]["billing"] = {"multiplier": 2}
    fitted, catalog = (round(100 * pool["step_time_error"])
                       for pool in fleetcast.json("check", fleetcast.scenario(content))["pools"])
    answer = fleetcast.json("plan", fleetcast.scenario(content), "--results", "plan.h5")
    (slower,) = (each for each in answer["stress"] if each["condition"].endswith("slower"))
    assert slower["condition"] == f"h100-sxm steps {fitted}% to {catalog}% slower"
    assert (slower["finalists"][0]["name"], slower["finalists"][0]["meets_sla"]) == ("fitted", True)


def test_a_fleet_for_other_traffic_is_as_well_measured_as_the_one_that_was_planned(fleetcast):
    """At today's traffic a fleet of half the size would be beyond the measurements, and so need a wider margin."""
    content = scenario(chat("300/s", sla={"ttft": "1s"})) | {"duration": "1h", "strategies": None}
    content |= {"uncertainty": CERTAIN | {"step_time": None}, "plan": {"policies": "fixed", "finalists": 1},
                "defaults": {"instance": FLEET["instance"], "engine": {"profile": PROFILE, "max_num_seqs": 256}}}
    answer = plan(fleetcast, content)
    (halved,) = (each["finalists"][0] for each in answer["stress"] if each["condition"] == "traffic halved")
    assert halved["resized_monthly_cost"] == pytest.approx(answer["finalists"][0]["monthly_cost"] / 2, abs=3 * 730)


def test_the_error_grows_gradually_beyond_the_measured_batches(fleetcast):
    """The profile measured 10 requests in a step. So 20 are covered, 40 are half way to the catalog, and 80 there."""
    profile = PROFILE | {"measured": PROFILE["measured"] | {"sequences": {"min": 1, "max": 10}}}
    errors = {}
    for count in 20, 21, 40, 80:
        content = scenario(chat("100/s"), profile=profile, max_num_seqs=count)
        errors[count], catalog = (pool["step_time_error"]
                                  for pool in fleetcast.json("check", fleetcast.scenario(content))["pools"])
    assert errors[20] < errors[21] < errors[20] + 0.01
    assert (errors[40], errors[80]) == pytest.approx(((errors[20] + catalog) / 2, catalog))
