"""A plan's limit for overflow to an API. A replica costs 730 a month, and each request in its batch slows a step."""

import re

from pytest import approx
from test_futures import CERTAIN
from test_plan import plan

API = {"input_price": 0, "output_price": 2, "ttft": "100ms", "tpot": "10ms"}
API_FOR_ONE_A_SECOND = 730 * 3600 * 100 * 2 / 1e6


def batched(**top):
    step_time = {"base": "20ms", "per_token": "2ms", "per_context_token": 0}
    workload = {"arrivals": {"rate": "2/s"}, "input_tokens": 1, "output_tokens": 100, "sla": {"tpot": "50ms"}}
    defaults = {"instance": {"gpus": 1, "price": "1/h"}, "engine": {"max_num_seqs": 256, "step_time": step_time}}
    return {"duration": "1h", "uncertainty": "none", "workloads": {"main": workload}, "defaults": defaults,
            "plan": {"policies": "fixed", "finalists": 1, "stress": False, "api": API}, **top}


def overflowing(replicas, limit):
    own = {"name": "own", "scaling": {"policy": "fixed", "replicas": replicas}, "max_concurrency": limit}
    return {"router": "overflow", "deployments": [own, {"name": "api", "api": API}]}


def test_always_on_does_not_keep_the_limit_of_a_written_overflow(fleetcast):
    scenario = batched(strategies={"capped": overflowing(1, 2)}, plan={"stress": False})
    scenario["workloads"]["main"] |= {"arrivals": {"rate": "1/s"}, "sla": {"tpot": "50ms", "ttft": "100ms"}}
    # About 2.5 requests are in flight, and a step takes 50 ms only with 15.
    assert plan(fleetcast, scenario)["always_on"]["monthly_cost"] == approx(730)


def with_doubtful_steps(**top):
    """A limit of 11 holds in the first few futures, but not in nine of ten."""
    scenario = batched(uncertainty=CERTAIN | {"step_time": "15%"}, duration="1d", **top)
    scenario["workloads"]["main"]["arrivals"] = {"rate": "3/s", "daily": [0.3, 1.7]}
    return scenario


def test_a_limit_that_fails_in_more_futures_is_tightened_before_a_replica_is_added(fleetcast):
    winner = plan(fleetcast, with_doubtful_steps())["finalists"][0]
    assert winner["name"].startswith("fixed 1, API beyond") and winner["monthly_cost"] < 3 * API_FOR_ONE_A_SECOND


def test_a_strategy_that_was_left_behind_comes_back_when_the_leader_has_to_grow(fleetcast):
    scenario = with_doubtful_steps(strategies={"small": overflowing(1, 11), "api": {"api": API}},
                                   sweep={"strategies.small.deployments.own.scaling.replicas": [1, 2, 3, 4]},
                                   plan={"finalists": 1, "stress": False})
    winner = plan(fleetcast, scenario)["finalists"][0]
    assert (winner["name"], winner["monthly_cost"]) == ("api", approx(3 * API_FOR_ONE_A_SECOND, rel=0.01))


def test_conversations_get_a_limit_that_keeps_their_sla(fleetcast):
    scenario = batched()
    scenario["workloads"]["main"] |= {"arrivals": {"rate": "2/s", "counts": "sessions"}, "input_tokens": 32,
                                      "conversation": {"turns": 2, "pause": "5s"}}
    winner = plan(fleetcast, scenario)["finalists"][0]
    assert "API beyond" in winner["name"] and winner["monthly_cost"] < 0.95 * 4 * API_FOR_ONE_A_SECOND


def test_a_fleet_that_overflows_uses_all_the_nodes_that_are_held(fleetcast):
    scenario = batched()
    scenario["workloads"]["main"]["arrivals"] = {"rate": "4/s", "cycles": [{"period": "1h", "factors": [1, 1, 1, 5]}]}
    scenario["plan"] |= {"api": API | {"output_price": 0.2}, "held": [{"count": 3, "price": "1/h", "ends": "8month"}]}
    assert plan(fleetcast, scenario)["winner"].startswith("fixed 3, API beyond")
    scenario["plan"]["policies"] = "autoscaled"
    plan(fleetcast, scenario)
    tried = fleetcast("export", "plan.h5", "plan").stdout
    settings = re.findall(r"keda target ([\d.]+)( over \d+)?, [^\n]*API beyond (\d+)", tried)
    assert settings and all(floor and 1.1 * float(target) < int(limit) for target, floor, limit in settings)
