"""Autoscalers, lost nodes and ways of serving that meet in one run, against arithmetic."""

import json

import pytest
from pytest import approx
from rig import scenario, steady, timeline, trace

QUIET = steady("1/h", 1, "even")
KV = {"kv_bytes_per_token": "1kB"}


def market(fleetcast, *spells, name="zone"):
    """Each spell is (minutes, nodes)."""
    counts = [nodes for minutes, nodes in spells for _ in range(minutes)]
    fleetcast.write(f"{name}.json", json.dumps({"metadata": {"gap_seconds": 60}, "data": counts}))
    return {"availability": f"{name}.json"}


def split(workload, prefill=None, decode=None, bandwidth="1TB/s", **strategy):
    halves = [{"name": "prefill", "kv_transfer": {"to": "decode", "bandwidth": bandwidth}, **(prefill or {})},
              {"name": "decode", **(decode or {})}]
    return scenario(workload, deployments=halves, engine=KV, **strategy)


def causes(results):
    summary = results.summary()
    return {name[9:]: int(count) for name, count in summary.items() if name.startswith("breaches_") and count}


SPANNING = {"purchase": "spot", "engine": {"pipeline_parallel": 4}, "billing": {"refund_within": "1h"}}


@pytest.mark.parametrize("left, reclaimed", [(3, 1), (1, 3), (0, 4)])
def test_only_the_reclaimed_nodes_of_a_replica_are_refunded(fleetcast, left, reclaimed):
    # Each of the four nodes costs 0.90 by the time of the notice, and the replica never comes back.
    results = fleetcast.run(scenario(QUIET, spot=market(fleetcast, (30, 4), (30, left)), **SPANNING))
    summary = results.summary()
    assert (summary.interruptions, summary.cost) == (reclaimed, approx(0.9 * left))
    assert sorted(results.rows("leases").cost) == approx([0] * reclaimed + [0.9] * left)


def test_a_lifetime_that_ends_refunds_one_node_of_a_replica(fleetcast):
    results = fleetcast.run(scenario(QUIET, spot={"mean_lifetime": "10m"}, **SPANNING))
    leases = results.rows("leases")
    paid = leases[leases.cost > 0]
    assert len(leases) - len(paid) == results.summary().interruptions > 5
    assert results.summary().cost == approx(paid.billed_seconds.sum() * 0.0005)


AT_MAX = {"scaling": {"replicas": 1, "max": 1}, "cold_start": {"provision": "5m"}}


def test_a_free_seat_on_a_spot_node_is_no_substitute_for_a_warm_pool(fleetcast):
    # The replica and the spare are in different zones, and the replica's closes after half an hour.
    zones = [market(fleetcast, (30, 1), (30, 0), name="a"), market(fleetcast, (60, 1), name="b")]
    spot = {"availability": [zone["availability"] for zone in zones]}
    workload = steady("1/min", 1, "even", sla={"ttft": "1s"})
    text = scenario(workload, purchase="spot", spot=spot, instance={"gpus": 2}, warm_pool={"nodes": 1},
                    engine={"tensor_parallel": 1}, **AT_MAX)
    summary = fleetcast.run(text).summary()
    assert (summary.cost, summary.breaches) == (approx(0.9 + 1.8), 0)


@pytest.mark.parametrize("failback, cost", [({"failback": "10m"}, 0.06 * 20 + 0.03 * 46), ({}, 3.6)])
def test_a_warm_pool_stands_by_for_a_replica_that_will_move_back(fleetcast, failback, cost):
    # Spot opens at 00:14, so its spare is up in time for the second try, at 00:20.
    pools = [{"name": "spot", "purchase": "spot", "warm_pool": {"nodes": 1}}, {"name": "sure"}]
    spot = market(fleetcast, (14, 0), (46, 1))
    summary = fleetcast.run(scenario(QUIET, pools=pools, spot=spot, **failback, **AT_MAX)).summary()
    assert summary.cost == approx(cost)


def test_a_prompt_that_waits_for_a_decoder_is_not_running(fleetcast):
    # The decoder takes one request at a time, for 100 s, and the ten prompts are computed in the first step.
    scaling = {"policy": "hpa", "metric": "running", "target": 1, "max": 10}
    workload = trace(fleetcast, [(1, 10_000)] * 10, timeout="1h")
    results = fleetcast.run(split(workload, {"scaling": scaling}, {"max_concurrency": 1}))
    assert timeline(results, "prefill/default") == [(0, 1)]


def test_a_wait_at_prefill_for_a_lost_decoder_is_a_spot_loss(fleetcast):
    # The 120 requests of 00:10 to 00:30 time out, most of them in the queue of a prefill replica that is full.
    workload = trace(fleetcast, [(0, 1)] + [(605 + 10 * i, 1) for i in range(120)], timeout="60s")
    decode = {"purchase": "spot", "spot": market(fleetcast, (10, 1), (50, 0))}
    assert causes(fleetcast.run(split(workload, {"max_concurrency": 1}, decode))) == {"spot_loss": 120}


def test_a_wait_at_prefill_for_a_starting_decoder_is_a_cold_start(fleetcast):
    workload = trace(fleetcast, [(i, 1) for i in range(10)], sla={"ttft": "1s"})
    decode = {"scaling": {"policy": "serverless", "target": 100}}
    assert causes(fleetcast.run(split(workload, {"max_concurrency": 1}, decode))) == {"cold_start": 10}


def test_a_decoders_old_crash_is_not_blamed_for_a_reclaimed_prefill_replica(fleetcast):
    # The decoder restarts at once. The second request waits for spot to come back at 00:50.
    workload = trace(fleetcast, [(0, 1), (2900, 1)], timeout="10m", sla={"ttft": "1s"})
    prefill = {"purchase": "spot", "spot": market(fleetcast, (45, 1), (5, 0), (10, 1))}
    assert causes(fleetcast.run(split(workload, prefill, {"crash_rate": "1/min"}))) == {"spot_loss": 1}
