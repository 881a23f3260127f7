"""Intervals, paired differences, stopping rules and burn-in."""

import numpy as np
import pytest
from pytest import approx
from rig import scenario, steady
from sweep_rig import swept

T_975 = {4: 2.776445, 9: 2.262157}


def half_width(values):
    return T_975[len(values) - 1] * np.std(values, ddof=1) / np.sqrt(len(values))


def test_intervals_cover_the_mean_wait_of_an_md1_queue(fleetcast):
    # Pollaczek-Khinchine: at load 0.5 and 1 s of service the mean wait is 0.5 s. The first token takes 10 ms more.
    top = {"replications": 5, "burn_in": "100s", "interval": "100s"}
    seeds = {"seed": {"from": 1, "to": 400, "step": 1}}
    content = swept(seeds, steady("0.5/s"), "2000s", top, max_concurrency=1)
    strategies = fleetcast.json("run", fleetcast.scenario(content), "-o", "out.h5")["strategies"]
    covered = sum(abs(each["ttft_mean"] - 0.51) <= each["ci95"]["ttft_mean"] for each in strategies)
    # 380 of 400 are expected, with a standard deviation of 4.4.
    assert 367 <= covered <= 393


def penalised(**top):
    """Each request is a breach that costs 1, so cost varies with the traffic, and alike for all strategies."""
    return scenario(steady("1/s", sla={"ttft": "1ms", "target": 0, "penalty": 1}), "100s", top)


def test_pairing_resolves_a_gap_far_smaller_than_the_intervals(fleetcast):
    content = penalised(replications=10)
    content["strategies"]["two"] = {"scaling": {"replicas": 2}}
    results = fleetcast.run(content)
    only, two = fleetcast.json("show", results.path)["strategies"]
    assert only["total_cost_ci95"] == approx(half_width(results.group("summary").total_cost[0].values))
    assert two["extra_cost"] == approx(0.1) and two["extra_cost_ci95"] < 1e-9 < 1 < two["total_cost_ci95"]
    assert not two["too_close"] and "too close" not in results.stdout
    assert only["bill"] == approx({"on_demand": 0.1, "penalty": only["requests"]}) and "the bill" in results.stdout


def test_a_difference_that_is_noise_is_too_close_to_call(fleetcast):
    content = scenario(steady("1/s", sla={"target": 0}), "1h", {"replications": 5})
    spot = {"purchase": "spot", "spot": {"mean_lifetime": "10m"}}
    content["strategies"] = {name: {"pools": [{"name": name, **spot}]} for name in "ab"}
    content["strategies"]["b"]["pools"][0]["spot"] = {"mean_lifetime": "10.5m"}
    results = fleetcast.run(content)
    costs = results.group("summary").total_cost.values
    (rival,) = [each for each in fleetcast.json("show", results.path)["strategies"] if each["too_close"]]
    assert rival["extra_cost"] == approx(abs((costs[0] - costs[1]).mean()))
    assert rival["extra_cost_ci95"] == approx(half_width(costs[0] - costs[1]))
    assert f"too close to call: {rival['name']} costs" in results.stdout
    prices = "sweep.defaults.instance.spot_price={from: 1/h, to: 9/h, count: 9}"
    assert "With spot_price=2/h it is too close to call" in fleetcast.run(content, "--set", prices).stdout


def test_a_verdict_within_the_interval_is_marked(fleetcast):
    # At load 0.5, half of the requests find the replica busy.
    workload = steady("0.5/s", sla={"ttft": "10ms"})
    targets = {"workloads.main.sla.target": ["20%", "50%", "80%"]}
    results = fleetcast.run(swept(targets, workload, "1000s", {"replications": 10}, max_concurrency=1))
    assert [each["sla_in_doubt"] for each in fleetcast.json("show", results.path)["strategies"]] == [False, True, False]
    assert "? The 95% interval" in results.stdout


def test_each_variant_is_replicated_until_it_is_precise(fleetcast):
    # A Poisson count of 100 has a deviation of 10%, which takes about 16 runs to know within 5%.
    content = penalised(replicate_until={"total_cost": "5%", "max": 40})
    content["sweep"] = {"workloads.main.arrivals.rate": ["0.02/s", "1/s", "50/s"]}
    results = fleetcast.run(content)
    rare, usual, dense = fleetcast.json("show", results.path)["strategies"]
    assert (rare["replications"], dense["replications"]) == (40, 5) and 7 <= usual["replications"] <= 33
    assert usual["total_cost_ci95"] <= 0.05 * usual["total_cost"]
    summary = results.group("summary")
    assert half_width(summary.total_cost[1, :5].values) > 0.05 * summary.total_cost[1, :5].mean()
    assert list(summary.requests.count("replication")) == list(summary.replications_done)
    assert dense["requests"] == approx(summary.requests[2, :5].mean()) and dense["replications_meeting_sla"] == 5
    assert results.stderr.count("still less precise") == 1 and "means of 5 to 40 replications" in results.stdout


def test_a_burn_in_is_left_out_of_the_figures_and_kept_in_the_series(fleetcast):
    workload = steady("1/s", process="even", sla={"ttft": "500ms"})
    results = fleetcast.run(scenario(workload, "100s", {"burn_in": "40s"}, scaling={"initial": 0}))
    summary = results.summary()
    assert (summary.requests, summary.breaches, results.series().breaches.sum()) == (60, 0, 30)
    assert summary.cost == approx(0.06) and summary.monthly_cost == approx(3.6 * 730)
    assert "1m simulated after a burn-in of 40s" in results.stdout


@pytest.mark.parametrize(
    "top, message",
    [
        ({"burn_in": "1h"}, "must be shorter"),
        ({"burn_in": "90s", "interval": "1m"}, "a whole number of bins of 1m"),
        ({"replicate_until": {"max": 9}}, "needs 'total_cost' or 'attainment'"),
        ({"replicate_until": {"total_cost": "1%"}, "replications": 2}, "must be from 3"),
    ],
)
def test_bad_settings_are_refused(fleetcast, top, message):
    assert message in fleetcast.refusal(scenario(steady("1/s"), top=top))
