"""`fleetcast plan` against answers known by arithmetic, by queueing theory and by running every variant."""

import json
import math

import pytest
import xarray as xr
from pytest import approx

TARGET = "workloads.assistant.sla.target"
NO_DOUBT = "uncertainty=none"
HALF_PRICE = "defaults.billing.multiplier=0.5"


def plan(fleetcast, scenario, *settings, status=0, flags=()):
    words = [word for setting in settings for word in ("--set", setting)]
    arguments = ["plan", fleetcast.scenario(scenario), "--results", "plan.h5", "--json", *words, *flags]
    answer = json.loads(fleetcast(*arguments, status=status).stdout)
    if answer["complete"]:  # so that a test which plans twice does not compare the same runs
        (fleetcast.directory / "plan.h5.runs").unlink(missing_ok=True)
    return answer


def servers(rate="2.5/s", ttft="2s", duration="20m", **top):
    """Each replica serves one request at a time for a second, and costs 730 a month."""
    workload = {"arrivals": {"rate": rate}, "input_tokens": 1, "output_tokens": 1, "sla": {"ttft": ttft}}
    defaults = {
        "instance": {"gpus": 1, "price": "1/h"},
        "engine": {"max_num_seqs": 1, "step_time": {"base": "1s", "per_token": 0, "per_context_token": 0}},
        "cold_start": {"provision": "60s", "container": 0, "weights": 0, "warmup": 0, "ready": 0},
    }
    return {"duration": duration, "uncertainty": "none", "workloads": {"main": workload}, "defaults": defaults, **top}


def fixed(counts=range(1, 13), **more):
    strategies = {"fleet": {"scaling": {"policy": "fixed", "replicas": 1}}}
    return servers(strategies=strategies, sweep={"strategies.fleet.scaling.replicas": list(counts)}, **more)


@pytest.fixture
def office(root):
    return root / "tests" / "cases" / "office-hours.yaml"


def test_the_target_decides_between_scale_to_zero_and_always_on(fleetcast, office):
    loose = plan(fleetcast, office, NO_DOUBT, f"{TARGET}=90%", "plan.stress=false")
    assert loose["winner"] == "scale-to-zero"
    assert 180 < loose["finalists"][0]["monthly_cost"] * 720 / 730 < 181.5
    assert loose["always_on"]["monthly_cost"] == approx(1460)
    assert {each["target"]: each["cheapest"]["name"] for each in loose["other_targets"]}[0.999] == "always-on"

    strict = plan(fleetcast, office, NO_DOUBT, f"{TARGET}=99.9%", "plan.stress=false")
    assert strict["winner"] == "always-on"
    assert strict["near_misses"][0]["remark"] == "misses the ttft limit of 2s on assistant, through cold starts"


def test_left_free_it_finds_a_schedule_and_the_winner_reruns(fleetcast, office):
    answer = plan(fleetcast, office, NO_DOUBT, f"{TARGET}=99.9%", "strategies=null", flags=["-o", "winner.yaml"])
    # Three hours and a minute of each day, at 2.00 an hour.
    assert answer["finalists"][0]["monthly_cost"] == approx(730 * 2 * 181 / 1440)
    assert "59 11 * * * kubectl scale deployment/default --replicas=1" in answer["settings"][0]["autoscaler"]
    assert "0 15 * * * kubectl scale deployment/default --replicas=0" in answer["settings"][0]["autoscaler"]

    rerun = fleetcast.run(fleetcast.directory / "winner.yaml").group("summary")
    kept = xr.load_dataset(fleetcast.directory / "plan.h5", group="summary").sel(strategy=[answer["winner"]])
    assert rerun.breaches.sum() == 0
    xr.testing.assert_equal(rerun[["cost", "ttft_p99"]], kept[["cost", "ttft_p99"]])
    assert json.loads(xr.load_dataset(fleetcast.directory / "plan.h5").attrs["plan"]) == answer
    tried = xr.load_dataset(fleetcast.directory / "plan.h5", group="plan")
    assert tried.monthly_cost.sel(candidate="fixed 1") == approx(1460)


def test_a_schedule_follows_the_working_week_in_its_own_zone(fleetcast):
    scenario = servers(ttft="5s", duration="7d", plan={"policies": "schedule", "stress": False, "finalists": 1})
    shape = {"daily": [0, 1, 0], "weekly": [1, 1, 1, 1, 1, 0, 0], "timezone": "America/New_York"}
    scenario["workloads"]["main"]["arrivals"] = {"rate": "3/min", **shape}
    assert plan(fleetcast, scenario)["settings"][0]["autoscaler"].splitlines()[1:] == [
        "CRON_TZ=America/New_York",
        "58 7 * * 1,2,3,4,5 kubectl scale deployment/default --replicas=1",
        "0 16 * * 1,2,3,4,5 kubectl scale deployment/default --replicas=0",
    ]


def test_flat_traffic_gets_a_commitment_within_the_longest_term(fleetcast):
    scenario = servers("1/min", duration="1d")
    scenario["defaults"]["instance"] |= {"reserved_1y_price": "0.6/h", "reserved_3y_price": "0.4/h"}
    scenario["workloads"]["main"]["sla"] = {"ttft": "10s", "target": "99.5%"}
    scenario["plan"] = {"policies": "fixed"}
    for settings, price, months in [([], 0.6, 12), (["plan.horizon=3y"], 0.4, 36), (["plan.longest_term=3y"], 0.4, 36),
                                    (["plan.horizon=3y", "plan.longest_term=2y"], 0.6, 12)]:
        answer = plan(fleetcast, scenario, *settings)
        assert answer["finalists"][0]["monthly_cost"] == approx(730 * price)
        assert answer["finalists"][0]["obligation"] == approx(730 * price * months)
        assert [each["value"] for each in answer["break_evens"]] == [approx(price * months)]
    offered = plan(fleetcast, scenario, "plan.longest_term=1y", "plan.savings_plan.discount=45%")
    assert offered["finalists"][0]["monthly_cost"] == approx(730 * 0.55)
    halved = plan(fleetcast, scenario, "plan.longest_term=1y", "plan.savings_plan.discount=45%", HALF_PRICE)
    assert halved["finalists"][0]["monthly_cost"] == approx(730 * 0.55 / 2)
    assert plan(fleetcast, scenario, "plan.longest_term=0")["finalists"][0]["monthly_cost"] == approx(730)


def test_only_the_nodes_that_run_long_enough_are_reserved(fleetcast):
    scenario = servers(duration="1d", plan={"policies": "schedule", "stress": False, "finalists": 1})
    scenario["workloads"]["main"]["arrivals"] = {"process": "even", "rate": "1/20s", "daily": [0.9, 0.9, 1.9, 2.9]}
    scenario["workloads"]["main"]["sla"]["ttft"] = "25s"
    scenario["defaults"]["engine"]["step_time"]["base"] = "20s"
    scenario["defaults"]["instance"]["reserved_1y_price"] = "0.4/h"
    answer = plan(fleetcast, scenario)
    # The second node runs half the day and the third a quarter; each starts two minutes early.
    assert "2 nodes reserved for 1y" in answer["finalists"][0]["description"]
    assert answer["finalists"][0]["monthly_cost"] == approx(730 * (2 * 0.4 + (6 + 2 / 60) / 24), rel=0.002)


def test_a_sweep_of_commitments_takes_about_a_run_for_each(fleetcast):
    scenario = fixed([6], plan={"stress": False})
    scenario["strategies"]["fleet"]["commitments"] = [{"kind": "reserved", "count": 1, "term": "1y", "price": "0.5/h"}]
    alone = plan(fleetcast, scenario)
    offers = [[{"kind": "reserved", "count": count, "term": "1y", "price": "0.5/h"}] for count in range(1, 40)]
    scenario["sweep"]["strategies.fleet.commitments"] = offers
    answer = plan(fleetcast, scenario)
    assert answer["finalists"][0]["monthly_cost"] == approx(6 * 365)
    assert answer["runs"] <= alone["runs"] + 2 * len(offers)


def test_buying_pays_back_when_the_rent_spared_reaches_the_price(fleetcast):
    scenario = servers("1/min", "10s", "1d", plan={"policies": "fixed"})
    scenario["defaults"]["instance"]["gpu_watts"] = 100
    running = {"cost_of_capital": "0%", "electricity": 0, "pue": 1, "colocation": 0, "staff": "0.1/h",
               "maintenance": "0%"}
    scenario["defaults"]["ownership"] = {"price": 6570, "life": "3y", **running}
    answer = plan(fleetcast, scenario)
    assert answer["winner"] == "fixed 1, owned"
    assert answer["finalists"][0]["monthly_cost"] == approx(6570 / 36 + 73)
    assert [(each["kind"], each["value"]) for each in answer["break_evens"]] == [("purchase", approx(10))]


def test_it_agrees_with_brute_force_in_fewer_runs(fleetcast):
    scenario = fixed(replications=5, plan={"stress": False}, interval="20m")
    scenario["sweep"]["strategies.fleet.engine.max_num_seqs"] = [1, 2]
    scenario["sweep"]["strategies.fleet.router"] = ["least-outstanding", "round-robin", "random"]
    answer = plan(fleetcast, scenario)
    everything = fleetcast.json("run", fleetcast.scenario(scenario), "-o", "all.h5")
    costs = {each["name"]: each["cost"] for each in everything["strategies"] if each["meets_sla"]}
    assert costs[answer["winner"]] == approx(min(costs.values()))
    assert answer["runs"] < 72 * 5 / 4
    assert any("bisected" in line for line in answer["not_searched"])


def test_a_penalty_can_make_a_larger_fleet_cheaper(fleetcast):
    scenario = fixed(replications=5, plan={"stress": False})
    scenario["workloads"]["main"]["sla"] |= {"target": "50%", "penalty": 0.02}
    assert plan(fleetcast, scenario, "workloads.main.sla.penalty=0")["winner"] == "fleet[replicas=3]"
    best = fleetcast.json("run", fleetcast.scenario(scenario), "-o", "all.h5")["cheapest"]
    assert plan(fleetcast, scenario)["winner"] == best != "fleet[replicas=3]"


def test_always_on_is_said_to_be_cheaper_only_once_confirmed(fleetcast):
    # As below: one replica attains 70%, and passes many a single run at 70.7%, as with this seed.
    scenario = fixed([2], plan={"stress": False})
    scenario["workloads"]["main"] |= {"arrivals": {"rate": "0.3/s"}, "sla": {"ttft": "1s", "target": "70.7%"}}
    assert plan(fleetcast, scenario, "seed=2")["always_on"]["name"] == "always-on, fixed 2"
    loose = plan(fleetcast, scenario, "workloads.main.sla.target=50%")
    assert any("100% more than the 730.00" in line and "add that" in line for line in loose["verdict"])


def test_a_cheaper_close_call_is_pointed_out(fleetcast):
    scenario = fixed([1, 3], plan={"stress": False})
    scenario["workloads"]["main"] |= {"arrivals": {"rate": "0.3/s"}, "sla": {"ttft": "1s", "target": "69.5%"}}
    # Whether the search's few runs pass it is a matter of luck.
    cautions = [line for seed in range(4) for line in plan(fleetcast, scenario, f"seed={seed}")["cautions"]]
    assert any(line.startswith("fleet[replicas=1] costs 67% less") for line in cautions)


def test_a_condition_that_no_finalist_can_meet_is_no_regret(fleetcast):
    answer = plan(fleetcast, fixed([3, 4, 5]))
    assert answer["stress"][1]["finalists"][0]["resized_to"] is None
    assert (answer["finalists"][0]["worst_regret"], answer["finalists"][0]["worst_case"]) == (0, "traffic halved")


def test_a_strategy_that_just_misses_is_seldom_called_safe(fleetcast):
    # In M/D/1 at a load of 0.3, 70% of requests do not wait. Four runs in ten attain 70.7% by luck.
    scenario = fixed([1, 3], plan={"stress": False, "finalists": 1})
    scenario["workloads"]["main"] |= {"arrivals": {"rate": "0.3/s"}, "sla": {"ttft": "1s", "target": "70.7%"}}
    winners = [plan(fleetcast, scenario, f"seed={seed}")["winner"] for seed in range(20)]
    assert winners.count("fleet[replicas=1]") <= 0.05 * len(winners)


def test_a_close_call_that_would_save_much_gets_more_runs(fleetcast):
    # The same queue, whose 70% is above this target by about what thirty runs can tell apart.
    scenario = fixed([1, 3], plan={"stress": False, "finalists": 1})
    scenario["workloads"]["main"] |= {"arrivals": {"rate": "0.3/s"}, "sla": {"ttft": "1s", "target": "69%"}}
    answers = (plan(fleetcast, scenario, f"seed={seed}") for seed in range(8))
    assert any(each["winner"] == "fleet[replicas=1]" and each["finalists"][0]["replications"] > 30 for each in answers)


def test_rare_outages_are_not_taken_for_none(fleetcast):
    spot = {"purchase": "spot", "spot": {"outages": {"every": "30d", "lasting": "3d"}}}
    strategies = {"spot": spot, "steady": {}}
    scenario = servers("1/s", "5s", strategies=strategies, plan={"stress": False})
    scenario["defaults"] |= {"scaling": {"policy": "fixed", "replicas": 3}}
    scenario["defaults"]["instance"]["spot_price"] = "0.1/h"
    answer = plan(fleetcast, scenario)
    assert answer["winner"] == "steady"
    assert "too rare to judge" in answer["near_misses"][0]["remark"]
    narrowed = plan(fleetcast, scenario, "plan.spot=false")
    assert any("plan.spot rules it out" in line for line in narrowed["not_searched"])


def test_every_workload_must_reach_its_own_target(fleetcast):
    scenario = fixed(plan={"stress": False})
    easy = plan(fleetcast, scenario)["finalists"][0]["monthly_cost"]
    scenario["workloads"]["urgent"] = {**scenario["workloads"]["main"], "arrivals": {"rate": "0.2/s"}}
    scenario["workloads"]["urgent"]["sla"] = {"ttft": "1s", "target": "95%"}
    answer = plan(fleetcast, scenario)
    assert answer["finalists"][0]["monthly_cost"] > easy
    assert "on urgent" in answer["near_misses"][0]["remark"]


def test_the_finalists_are_resized_for_other_traffic_and_keep_their_commitments(fleetcast):
    scenario = servers(ttft="1500ms", plan={"policies": "fixed"})
    scenario["workloads"]["main"]["arrivals"] = {"process": "even", "rate": "3.8/s"}
    scenario["defaults"]["instance"]["reserved_1y_price"] = "0.5/h"
    answer = plan(fleetcast, scenario)
    halved, doubled = (each["finalists"][0] for each in answer["stress"])
    assert answer["winner"] == "fixed 4"
    assert (halved["meets_sla"], halved["resized_monthly_cost"]) == (True, approx(4 * 365))
    assert (doubled["meets_sla"], doubled["resized_to"]) == (False, "fixed 8")
    assert doubled["resized_monthly_cost"] == approx(4 * 365 + 4 * 730)


def test_growth_is_followed_to_the_horizon(fleetcast):
    scenario = servers(ttft="1500ms", plan={"policies": "fixed", "horizon": "7300h"})
    scenario["workloads"]["main"]["arrivals"] = {"process": "even", "rate": "1.9/s", "growth": "10%/month"}
    grown = plan(fleetcast, scenario)["stress"][2]["finalists"][0]
    assert grown["resized_to"] == f"fixed {math.ceil(1.9 * 1.1**10)}"


def test_always_on_overtakes_scale_to_zero_where_theory_says(fleetcast):
    # At twice the price it breaks even when it is up half the time: at a rate of ln 2 / 5 minutes.
    serverless = {"policy": "serverless", "target": 100, "idle_timeout": "5m", "max": 1}
    strategies = {
        "to-zero": {"scaling": serverless, "instance": {"price": "2/h"}},
        "always": {"scaling": {"policy": "fixed", "replicas": 1}},
    }
    scenario = servers("2/h", "5s", "60d", strategies=strategies)
    scenario["defaults"]["cold_start"]["provision"] = "1s"
    (found,) = plan(fleetcast, scenario)["break_evens"]
    assert 2 * found["value"] == approx(12 * math.log(2), rel=0.1)


def test_with_nothing_feasible_it_names_the_nearest_miss_and_what_binds(fleetcast):
    answer = plan(fleetcast, fixed([1, 2, 3]), status=3, flags=["-o", "winner.yaml"])
    assert (answer["feasible"], answer["winner"]) == (False, None)
    assert answer["finalists"][0]["name"] == "fleet[replicas=3]"
    assert answer["verdict"][-1] == "What binds is the ttft limit of 2s on main, through queueing."
    assert not (fleetcast.directory / "winner.yaml").exists()

    assert "through slow steps" in plan(fleetcast, servers(ttft="500ms"), status=3)["verdict"][-1]
    over = plan(fleetcast, fixed([6]), "plan.budget=4000/month", status=3)
    assert "what binds is the budget, by 380.00" in over["verdict"][0]
