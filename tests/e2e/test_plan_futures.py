"""`fleetcast plan` over futures, where the share that a fleet holds in is known from the normal distribution."""

import json
import math
import random
from statistics import NormalDist

import pytest
import xarray as xr
from pytest import approx
from test_futures import CERTAIN, STILL, curve
from test_plan import fixed, plan, servers
from test_plan_command import chat

SPREAD = 0.2


def doubtful(load=20, seconds=3000, **limits):
    """Requests come evenly and none may wait, so a week holds exactly if its load is no more than the fleet."""
    scenario = servers(f"{load / seconds}/s", f"{1.001 * seconds}s",
                       plan={"policies": "fixed", "stress": False, **limits})
    scenario["workloads"]["main"]["arrivals"]["process"] = "even"
    scenario["workloads"]["main"]["timeout"] = f"{3 * seconds}s"
    scenario["defaults"]["engine"]["step_time"]["base"] = f"{seconds}s"
    return scenario | {"duration": "7d", "uncertainty": CERTAIN | {"traffic": STILL | {"weekly": f"{SPREAD:.0%}"}}}


def share_within(replicas, load=20):
    return NormalDist(-SPREAD ** 2 / 2, SPREAD).cdf(math.log(replicas / load))


@pytest.mark.parametrize("holds_in, replicas", [("90%", 26), ("60%", 21)])
def test_the_fleet_is_the_quantile_of_the_weeks_level(fleetcast, holds_in, replicas):
    assert share_within(replicas - 1) < float(holds_in[:-1]) / 100 < share_within(replicas)
    answer = plan(fleetcast, doubtful(holds_in=holds_in))
    winner = answer["finalists"][0]
    assert (answer["winner"], winner["holds"]) == (f"fixed {replicas}", approx(share_within(replicas), abs=0.025))
    assert list(winner["monthly_cost_range"].values()) == approx([730 * replicas] * 3)
    assert answer["always_on"]["monthly_cost"] == approx(730 * replicas)
    assert "It is itself the smallest always-on fleet that holds." in answer["verdict"]


def test_a_stated_confidence_asks_for_more(fleetcast):
    answer = plan(fleetcast, doubtful(confidence="95%"))
    assert answer["winner"] == "fixed 27" and answer["finalists"][0]["holds_bound"] >= 0.9


def test_it_prices_the_doubt_and_says_when_to_plan_again(fleetcast):
    answer = plan(fleetcast, doubtful(load=19.9, stress=True))
    worth = {each["kind"]: each["monthly_saving"] for each in answer["knowledge"]}
    assert worth == {"traffic": approx(6 * 730, rel=0.2), "lengths": 0}
    # 26 replicas hold in 80% of weeks at a load of 22.4, which is 13% more. The step below that is 10%.
    assert [(each["kind"], each["factor"]) for each in answer["plan_again"]][:1] == [("traffic", approx(1.1))]
    assert answer["risks"][0].startswith("A busy week")


@pytest.mark.parametrize("seed", range(4))
def test_a_fleet_that_is_resized_for_other_traffic_holds_there_about_as_often(fleetcast, seed):
    answer = plan(fleetcast, doubtful(stress=True, finalists=1) | {"seed": seed})
    for condition, load in ("traffic halved", 10), ("traffic doubled", 40):
        (row,) = (each["finalists"][0] for each in answer["stress"] if each["condition"] == condition)
        assert 0.84 < share_within(row["resized_monthly_cost"] / 730, load) < 0.97


@pytest.mark.parametrize("seed", range(6))
def test_a_size_for_a_stricter_target_holds_about_as_often(fleetcast, seed):
    """With no queue, a fleet serves as much of the load as it has replicas, and refuses the rest."""
    scenario = doubtful(finalists=1) | {"seed": seed}
    scenario["workloads"]["main"] |= {"retries": 0, "sla": {"ttft": "3003s", "target": "70%"}}
    scenario["defaults"]["max_queue"] = 0
    stricter = {each["target"]: each for each in plan(fleetcast, scenario)["other_targets"]}[0.97]
    assert not stricter["at_least"]
    assert stricter["cheapest"]["attainment"] is None or stricter["cheapest"]["attainment"] > 0.97
    assert 0.85 < share_within(stricter["cheapest"]["monthly_cost"] / 730 / 0.97) < 0.985


def test_when_nothing_holds_often_enough_it_gives_the_best_that_can_be_had(fleetcast):
    answer = plan(fleetcast, doubtful(), "defaults.scaling.max=22", status=3)
    assert answer["verdict"][0] == "No strategy that was tried meets the SLA in 90% of futures."
    assert answer["verdict"][1].startswith("The best that can be had is fixed 22")
    assert answer["finalists"][0]["holds"] == approx(share_within(22), abs=0.02)


def test_an_idle_fleet_whose_steps_may_be_too_slow_is_not_said_to_queue(fleetcast):
    """A step of a second meets the limit unless it is a tenth slower, and thirty replicas leave none waiting."""
    scenario = fixed([30], rate="1/s", ttft="1.1s", duration="7d", uncertainty=CERTAIN | {"step_time": "20%"})
    assert "through slow steps" in str(plan(fleetcast, scenario, status=3)["verdict"])


def test_the_flow_model_is_checked_by_the_exact_engine(fleetcast):
    winner = plan(fleetcast, doubtful(seconds=150))["finalists"][0]
    assert (winner["engine"], winner["name"]) in [("flow", "fixed 26"), ("flow", "fixed 27")]
    assert winner["exact_check"]["hours"] > 0 and winner["exact_check"]["cost_ratio"] == 1


def test_a_count_that_the_flow_model_lacks_is_missing_and_no_number(fleetcast):
    plan(fleetcast, doubtful(seconds=150))
    figures = fleetcast("show", "plan.h5", "--json").stdout
    assert '"retries": null' in figures and "e+18" not in figures


def recorded(fleetcast, days, level=lambda day: 1):
    """Five replicas by night and fifteen by day."""
    scenario = doubtful(seconds=3000) | {"uncertainty": CERTAIN | {"traffic": {}}}
    scenario["workloads"]["main"] |= {"arrivals": curve(fleetcast, days, level), "scale": 0.1}
    return scenario


def test_a_longer_and_calmer_history_earns_a_leaner_fleet(fleetcast):
    short, long = (plan(fleetcast, recorded(fleetcast, days))["finalists"][0]["monthly_cost"] / 730 for days in (7, 84))
    assert 15 < long < 0.85 * short


def test_a_backtest_misses_the_week_that_nobody_could_foresee(fleetcast):
    scenario = recorded(fleetcast, 21, lambda day: 2 if day >= 14 else 1)
    scenario["uncertainty"]["traffic"] = STILL | {"weekly": "10%"}
    answer = plan(fleetcast, scenario, flags=["--backtest"])
    calm, doubled = answer["backtest"]
    assert (calm["week"], calm["held"], doubled["week"], doubled["held"]) == ("2026-03-09", True, "2026-03-16", False)
    assert calm["premium"] == approx(calm["monthly_cost"] / (15 * 730) - 1, abs=0.12)
    assert any("held in 1 of 2 weeks" in line for line in answer["verdict"])
    refused = fleetcast("plan", fleetcast.scenario(recorded(fleetcast, 10)), "--backtest", status=2)
    assert "at least two weeks" in refused.stderr


def test_a_backtest_that_refutes_the_claim_is_said_first(fleetcast):
    scenario = recorded(fleetcast, 21, lambda day: 2 ** (day // 7) / 2)
    scenario["uncertainty"]["traffic"] = STILL | {"weekly": "10%"}
    verdict = plan(fleetcast, scenario, flags=["--backtest"])["verdict"]
    assert verdict[0].startswith("The backtest failed") and verdict[-1].startswith("Do not deploy")
    assert not any("hindsight" in line for line in verdict)


def test_a_fleet_may_be_as_large_as_a_recorded_surge_needs(fleetcast):
    # One day in fourteen needs 30 times the usual 1.5 replicas, so four weeks in ten have such a day.
    scenario = recorded(fleetcast, 14, lambda day: 3 if day == 2 else 0.1)
    assert plan(fleetcast, scenario, "plan.finalists=1")["finalists"][0]["monthly_cost"] / 730 >= 45


@pytest.mark.parametrize("seed", range(3))
def test_a_listed_fleet_that_holds_is_not_lost_to_the_first_futures(fleetcast, seed):
    assert share_within(27) > 0.94
    strategies = {f"fleet-{size}": {"scaling": {"policy": "fixed", "replicas": size}} for size in (22, 27, 40)}
    scenario = doubtful() | {"strategies": strategies, "plan": {"stress": False, "finalists": 1}, "seed": seed}
    assert plan(fleetcast, scenario)["winner"] == "fleet-27"


def test_under_a_day_of_recording_is_not_repeated_unasked(fleetcast):
    scenario = doubtful(seconds=10) | {"duration": None}
    rows = "".join(f"{300 * i},1,1\n" for i in range(12))
    path = str(fleetcast.write("hour.csv", f"arrival_s,input_tokens,output_tokens\n{rows}"))
    scenario["workloads"]["main"] = {"trace": {"file": path}, "sla": {"ttft": "1m"}}
    assert "`loop` does not say" in plan(fleetcast, scenario)["risks"][0]
    assert "loop" not in " ".join(plan(fleetcast, scenario, "workloads.main.trace.loop=true")["risks"])


@pytest.mark.parametrize("holds_in, cheapest", [(None, "fleet-28"), ("60%", "fleet-23")])
def test_a_run_judges_by_the_share_of_futures_as_a_plan_does(fleetcast, holds_in, cheapest):
    assert 0.7 < share_within(23) < 0.8 and share_within(28) > 0.95
    strategies = {f"fleet-{size}": {"scaling": {"policy": "fixed", "replicas": size}} for size in (23, 28, 60)}
    scenario = doubtful() | {"strategies": strategies, "plan": {"holds_in": holds_in}, "replications": 20}
    assert fleetcast.json("run", fleetcast.scenario(scenario))["cheapest"] == cheapest


def quotes(**prices):
    scenario = chat("llama-3.1-70b", "1/min", instances=[f"lab/{name}" for name in prices], finalists=2)
    scenario["uncertainty"] = CERTAIN
    slow = {"memory": "200GiB", "memory_bandwidth": "1GB/s", "tflops": 2}
    instances = {f"lab/{name}": {"accelerator": name, "gpus": 1, "price": price} for name, price in prices.items()}
    scenario["catalog"] = {"accelerators": dict.fromkeys(prices, slow), "instances": instances}
    scenario["defaults"] = {"engine": {"max_num_seqs": 1, "max_num_batched_tokens": 2048}}
    scenario["workloads"]["chat"] |= {"output_tokens": 16, "sla": {"ttft": "2h"}, "timeout": "1d", "scale": 0.15}
    return scenario


def test_twins_cannot_be_told_apart(fleetcast):
    scenario = quotes(one="1/h", two="1.02/h")
    printed = fleetcast("plan", fleetcast.scenario(scenario), "--results", "plan.h5").stdout
    assert len(printed.splitlines()) <= 30 and max(map(len, printed.splitlines())) <= 114
    assert printed.startswith("one and two cannot be told apart") and "Choose" not in printed
    answer = json.loads(xr.load_dataset(fleetcast.directory / "plan.h5").attrs["plan"])
    assert 0.25 < answer["finalists"][1]["chance_cheaper"] < 0.7 and "--accelerator two" in answer["benchmark"]


def test_every_quote_is_answered(fleetcast):
    scenario = quotes(one="1/h", two="1.5/h", dear="3/h", small="0.1/h") | {"uncertainty": "none", "duration": "2d"}
    scenario["catalog"]["accelerators"]["small"] = scenario["catalog"]["accelerators"]["one"] | {"memory": "8GiB"}
    answer = plan(fleetcast, scenario, "plan.stress=false")
    assert any("lab/dear, fixed" in line and "lab/small" in line for line in answer["verdict"]), answer["verdict"]
    reasons = {each["instance"]: each["remark"] for each in answer["considered"]}
    assert reasons["lab/one"] == "" and "more" in reasons["lab/dear"] and "does not fit" in reasons["lab/small"]


def test_a_budget_that_runs_out_is_said_first(fleetcast):
    whole = plan(fleetcast, fixed())
    cut = plan(fleetcast, fixed(), flags=["--runs", whole["runs"] - 5])
    assert cut["winner"] == whole["winner"] and cut["verdict"][0].startswith("The search's budget ran out")


@pytest.mark.parametrize("seed", range(4))
def test_always_on_is_the_smallest_fixed_fleet_that_enumeration_finds(fleetcast, seed):
    chance = random.Random(seed)
    factors = [round(chance.uniform(0.1, 3), 2) for _ in range(4)]
    arrivals = {"process": "even", "rate": f"{chance.uniform(0.3, 3):.2f}/s",
                "cycles": [{"period": "20m", "factors": factors}]}
    enumerated = fixed(ttft=f"{chance.randint(2, 90)}s", plan={"stress": False})
    enumerated["workloads"]["main"]["arrivals"] = arrivals
    fleets = fleetcast.json("run", fleetcast.scenario(enumerated))["strategies"]
    smallest = min(each["monthly_cost"] for each in fleets if each["meets_sla"])
    ample = {"scaling": {"policy": "keda", "target": 0.2, "min": 12}}
    answer = plan(fleetcast, enumerated | {"sweep": None, "strategies": {"ample": ample}})
    assert answer["always_on"]["monthly_cost"] == approx(smallest)


def test_a_recording_longer_than_a_future_is_not_said_to_go_unused(fleetcast):
    rows = "".join(f"{1772409600 + 3600 * hour},1,1\n" for hour in range(14 * 24))
    fleetcast.write("log.csv", "timestamp,input_tokens,output_tokens\n" + rows)
    scenario = doubtful() | {"workloads": {"main": {"trace": "log.csv", "timeout": "1d", "sla": {"ttft": "1d"}}}}
    assert "not replayed" not in json.dumps(plan(fleetcast, scenario))
    assert "168 of the trace's 336 requests" in json.dumps(plan(fleetcast, scenario, "uncertainty=none"))


@pytest.mark.parametrize("share", [0.55, 0.75])
def test_a_budget_that_runs_out_marks_any_rival_that_is_too_large(fleetcast, share):
    """Three replicas keep up at any price, and a search passes 16, 8 and 4 on its way there."""
    strategies = {f"at-{price}": {"scaling": {"policy": "fixed", "replicas": 1}, "instance": {"price": f"{price}/h"}}
                  for price in (1, 2, 3)}
    sweep = {f"strategies.{name}.scaling.replicas": list(range(1, 61)) for name in strategies}
    scenario = servers(strategies=strategies, sweep=sweep, plan={"stress": False})
    scenario["workloads"]["main"]["arrivals"]["process"] = "even"
    cut = plan(fleetcast, scenario, flags=["--runs", round(share * plan(fleetcast, scenario)["runs"])])
    too_large = [each["remark"] for each in cut["finalists"][1:] if not each["name"].endswith("=3]")]
    assert not cut["complete"] and too_large and all("before a smaller size was tried" in each for each in too_large)
    assert not cut["always_on"] or cut["always_on"]["name"] == "always-on, fixed 3"


def test_a_schedule_may_run_far_fuller_than_one_replica_could(fleetcast):
    """Two streams collide on one replica. Their requests of 686 s keep 15.2 and then 22.9 replicas busy."""
    scenario = quotes(one="1/h") | {"uncertainty": "none", "duration": "1d"}
    common = scenario["workloads"]["chat"] | {"input_tokens": 1, "output_tokens": 4, "scale": 1,
                                              "sla": {"ttft": "6m", "target": "97%"}}
    scenario["workloads"] = {"flat": common | {"arrivals": {"process": "even", "rate": "60/h", "growth": "3%/month"}},
                             "daily": common | {"arrivals": {"process": "even", "rate": "40/h", "daily": [0.5, 1.5]}}}
    answer = plan(fleetcast, scenario, "plan.policies=schedule", "plan.stress=false", "plan.finalists=1")
    assert answer["winner"] == "lab/one, schedule 16-23 (mean 19.5)"
