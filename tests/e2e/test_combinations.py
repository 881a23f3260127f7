"""Features that meet in one run, against arithmetic."""

import json

import pytest
from pytest import approx
from rig import scenario, steady, trace

QUIET = steady("1/h", 1, "even")
API = {"input_price": 1000, "output_price": 2000, "ttft": "1s", "tpot": "1ms"}
KV = {"kv_bytes_per_token": "1kB"}
REQUESTS = {"kind": "batch", "requests": 36_000, "input_tokens": 1, "output_tokens": 100, "deadline": "5h"}
# A node costs 1 an hour to own, and 0.15 in power in steps or 0.03 idle.
POWERED = {"gpus": 1, "price": "3.60/h", "busy_watts": 1000, "idle_watts": 200}
OWNED = {"purchase": "owned", "ownership": {"nodes": 2, "price": 8760, "life": "1y", "electricity": 0.1, "pue": 1.5}}


def fleet(workloads, duration="1h", top=None, **strategy):
    return {**scenario(QUIET, duration, top, **strategy), "workloads": workloads}


def costs(results, *items):
    """By workload."""
    rows = results.rows("costs")
    return dict((rows[rows["item"].isin(items)] if items else rows).groupby("workload").amount.sum())


def by_deployment(results, variable="cost"):
    summary = results.summary(group="deployments/summary")
    return dict(zip(summary.deployment.values, summary[variable].values))


def market(fleetcast, *spells):
    """Each spell is (minutes, nodes)."""
    counts = [nodes for minutes, nodes in spells for _ in range(minutes)]
    fleetcast.write("zone.json", json.dumps({"metadata": {"gap_seconds": 60}, "data": counts}))
    return {"availability": "zone.json"}


def test_a_workload_pays_an_api_for_its_own_attempts_that_time_out(fleetcast):
    # A prompt costs 1 and an answer 0.02. The first of each workload's requests falls in the burn-in.
    rows = [(0, 1000, 10), (1800, 1000, 10)]
    hasty = trace(fleetcast, rows, timeout="500ms", client_retries={"attempts": 2})
    results = fleetcast.run(fleet({"calm": trace(fleetcast, rows), "hasty": hasty}, top={"burn_in": "30m"}, api=API))
    assert costs(results) == approx({"calm": 1.02, "hasty": 3})


def test_short_answers_are_weighed_by_their_mean_length(fleetcast):
    mixed = trace(fleetcast, [(0, 1), (10, 2), (20, 2), (30, 2)], "mixed.csv")
    even = trace(fleetcast, [(0, 2), (15, 2), (25, 2), (35, 2)])
    results = fleetcast.run(fleet({"mixed": mixed, "even": even}))
    assert costs(results) == approx({"mixed": 3.6 * 7 / 15, "even": 3.6 * 8 / 15})


def borrowing_replicas(fleetcast, **lender):
    """Each seat of a replica does one of the batch's requests a second. The lender's one request spoils a minute."""
    deployments = [{"name": "web", **lender}, {"name": "job", "serves": ["job"], "jobs": {"borrow": ["web"]}}]
    workloads = {"job": REQUESTS, "chat": trace(fleetcast, [(0, 10)])}
    return fleet(workloads, "5h", deployments=deployments, instance=POWERED)


def test_a_borrowed_replica_works_at_the_speed_of_its_own_pool(fleetcast):
    pools = [{"name": "large", "max_concurrency": 20}, {"name": "small", "max_concurrency": 4}]
    results = fleetcast.run(borrowing_replicas(fleetcast, pools=pools))
    assert float(results.summary().job_gpu_hours_borrowed) == approx(0.5, abs=0.02)


def test_a_burstable_replica_is_not_lent(fleetcast):
    text = borrowing_replicas(fleetcast, burstable={"baseline": "10%"})
    assert "jobs on burstable nodes are not modelled" in fleetcast.refusal(text)


def test_a_batch_pays_for_the_power_that_borrowed_replicas_draw_for_it(fleetcast):
    results = fleetcast.run(borrowing_replicas(fleetcast, max_concurrency=10, **OWNED))
    assert float(results.summary().energy_kwh) == approx(1.5 * (10 * 0.2 + 0.8), rel=0.005)
    assert costs(results, "electricity") == approx({"chat": 10 * 0.03, "job": 0.12}, rel=0.02)
    assert float(results.series().cost.sum()) == approx(float(results.summary().cost))


def borrowing_nodes(web, job, **strategy):
    """For one hour of twelve, the job has one node."""
    deployments = [{"name": "job", "serves": ["job"], "purchase": "idle", **job}, {"name": "web", **web}]
    workloads = {"job": {"kind": "batch", "work": "1h", "deadline": "12h"}, "chat": QUIET}
    return fleet(workloads, "12h", deployments=deployments, instance=POWERED, cold_start={"provision": 0}, **strategy)


@pytest.mark.parametrize("licence, extra", [(0, 0), (1, 0), (3, 2)])
def test_an_owner_pays_for_disks_and_licences_while_its_node_is_lent(fleetcast, licence, extra):
    charges = {"per_node": "1/h", "disk": {"size": "730GB", "price_per_gb_month": 0.5}}
    results = fleetcast.run(borrowing_nodes({**OWNED, "charges": charges}, {"charges": {"per_node": f"{licence}/h"}}))
    paid = costs(results, "node_overhead", "disks")
    assert (paid["chat"], paid.get("job", 0)) == approx((2 * 12 * 1.5, extra))


def test_a_job_on_owned_nodes_neither_uses_a_reservation_nor_bears_it(fleetcast):
    web = {"pools": [{"name": "own", **OWNED}, {"name": "rented"}]}
    reserved = [{"kind": "reserved", "count": 1, "term": "1y", "price": "2/h"}]
    results = fleetcast.run(borrowing_nodes(web, {}, commitments=reserved))
    assert costs(results, "unused_commitment") == approx({"chat": 24})
    assert "leaves the reserved ones unused" in results.stderr


@pytest.mark.parametrize("duration, burn_in, checkpoints", [("12h", 0, 60), ("12h", "330m", 30), ("110m", 0, 10)])
def test_checkpoints_count_when_they_are_written(fleetcast, duration, burn_in, checkpoints):
    checkpoint = {"size": "60GB", "bandwidth": "1GB/s", "interval": "10m"}
    job = {"kind": "training", "work": "10h", "window": "12h", "checkpoint": checkpoint}
    results = fleetcast.run(fleet({"job": job}, duration, {"burn_in": burn_in}, cold_start={"provision": 0}))
    assert float(results.summary().job_gpu_hours_checkpointing) == approx(checkpoints / 60)


def test_a_refund_goes_to_the_tenant_that_paid_after_the_burn_in(fleetcast):
    early = {"policy": "schedule", "windows": [{"to": "00:30", "replicas": 1}]}
    deployments = [{"name": "a", "serves": ["a"], "scaling": early}, {"name": "b", "serves": ["b"]}]
    spot = {"purchase": "spot", "spot": market(fleetcast, (50, 1), (10, 0)), "billing": {"refund_within": "1h"}}
    text = fleet({"a": QUIET, "b": QUIET}, "1h", {"burn_in": "30m"}, instance={"gpus": 2}, shared_nodes={}, **spot,
                 deployments=deployments)
    assert by_deployment(fleetcast.run(text)) == approx({"a": 0, "b": 0}, abs=1e-9)


def split(prefill=None, decode=None):
    transfer = {"to": "decode", "bandwidth": "1000GB/s"}
    return [{"name": "prefill", "kv_transfer": transfer, **(prefill or {})}, {"name": "decode", **(decode or {})}]


def test_a_decoders_unit_costs_are_those_of_both_halves(fleetcast):
    instance = {**POWERED, "idle_watts": 1000}
    results = fleetcast.run(scenario(steady("1/min", 100, "even"), deployments=split(), engine=KV, instance=instance))
    assert by_deployment(results) == approx({"prefill": 3.6, "decode": 3.6})
    assert by_deployment(results, "cost_per_request")["decode"] == approx(7.2 / 60)
    assert by_deployment(results, "cost_per_million_tokens")["decode"] == approx(7.2 / 0.006)
    assert by_deployment(results, "requests_per_kwh")["decode"] == approx(60 / 2)
    shown = fleetcast.json("show", results.path)["strategies"][0]["deployments"]
    (decoder,) = (each for each in shown if each["name"] == "decode")
    figures = [decoder[name] for name in ("cost_per_request", "cost_per_million_tokens", "requests_per_kwh")]
    assert figures == approx([7.2 / 60, 7.2 / 0.006, 60 / 2])


def test_cheapest_first_goes_by_the_spot_price_of_the_moment(fleetcast):
    fleetcast.write("prices.csv", "timestamp,price\n0,1\n1200,5\n3600,5\n")
    deployments = [{"name": "spot", "purchase": "spot", "spot": {"prices": "prices.csv"}}, {"name": "sure"}]
    results = fleetcast.run(scenario(steady("1/min", 1, "even"), router="cheapest-first", deployments=deployments))
    assert by_deployment(results, "requests") == {"spot": 20, "sure": 40}


def test_cheapest_first_wakes_a_deployment_by_the_price_of_the_size_that_it_wants(fleetcast):
    pools = [{"name": "small", "instance": {"price": "1/h"}}, {"name": "large", "instance": {"price": "5/h"}}]
    deployments = [{"name": "sized", "pools": pools, "resize": {"windows": [{"from": "00:20", "pool": "large"}]}}]
    text = scenario(steady("1/10m", 1, "even"), router="cheapest-first", deployments=[*deployments, {"name": "sure"}],
                    scaling={"policy": "serverless", "target": 1, "idle_timeout": "1s"})
    assert by_deployment(fleetcast.run(text), "requests") == {"sized": 2, "sure": 4}


@pytest.mark.parametrize("router", ["overflow", "cheapest-first"])
@pytest.mark.parametrize("output, served", [(1, 59), (400_000, 0)])
def test_a_model_that_is_swapped_out_comes_back_beside_an_api_if_it_can(fleetcast, router, output, served):
    # `first` has the one node, and keeps it busy at time 0 or for the whole run.
    workloads = {"first": trace(fleetcast, [(0, output)]), "second": steady("1/min", 1, "even")}
    deployments = [{"name": name, "serves": [name]} for name in workloads] + [{"name": "vendor", "api": API}]
    text = fleet(workloads, router=router, deployments=deployments, shared_nodes={"max": 1, "swap": True})
    assert by_deployment(fleetcast.run(text), "completed") == {"first": 1, "second": served, "vendor": 60 - served}


SLOW = {"engine": {"step_time": {"base": "50ms"}}}
WAKES = {"scaling": {"policy": "serverless", "target": 8, "idle_timeout": "1h"}}


@pytest.mark.parametrize(
    "router, prefill, decode, served",
    [
        # A request comes every 4 s, and stays for 10 s at a step of 10 ms.
        ("overflow", None, {"max_concurrency": 1}, 10),
        ("overflow", None, {"scaling": {"replicas": 0}}, 0),
        ("overflow", None, WAKES, 30 - 7),
        ("overflow", WAKES, WAKES, 30 - 15),
        ("cheapest-first", None, SLOW, 0),
        ("cheapest-first", SLOW, None, 30),
    ],
)
def test_a_router_sees_both_halves_of_a_split(fleetcast, router, prefill, decode, served):
    deployments = [*split(prefill, decode), {"name": "vendor", "api": API}]
    workload = steady("1/4s", 1000, "even", sla={"tpot": "20ms"})
    results = fleetcast.run(scenario(workload, "2m", router=router, deployments=deployments, engine=KV))
    assert by_deployment(results, "completed") == {"prefill": 0, "decode": served, "vendor": 30 - served}
    assert results.summary().breaches == 0


@pytest.mark.parametrize("policy", ["oracle", "predictive"])
def test_a_planner_counts_work_at_the_speed_of_the_size_in_use(fleetcast, policy):
    # 7 requests are in flight at 10 ms a step, and 1.75 at 2.5 ms.
    pools = [{"name": "small"}, {"name": "large", "engine": {"step_time": {"base": "2500us"}}}]
    results = fleetcast.run(scenario(steady("7/s", 100, "even"), "2h", {"interval": "10m"}, pools=pools,
                                     resize={"windows": [{"from": "01:00", "pool": "large"}]},
                                     scaling={"policy": policy, "target": 2, "min": 1}))
    assert list(results.series().replicas_ready.values[[4, 10]]) == approx([4, 1])


AT_MAX = {"scaling": {"replicas": 1, "max": 1}, "cold_start": {"provision": "5m"}}


def test_a_warm_pool_stands_by_for_spot_at_the_most_replicas(fleetcast):
    pools = [{"name": "spot", "purchase": "spot"}, {"name": "sure", "warm_pool": {"nodes": 1}}]
    workload = steady("1/min", 1, "even", sla={"ttft": "1s"})
    spot = market(fleetcast, (30, 1), (30, 0))
    summary = fleetcast.run(scenario(workload, pools=pools, spot=spot, **AT_MAX)).summary()
    assert (summary.cost, summary.breaches) == (approx(0.9 + 3.6), 0)


def test_a_warm_pool_stands_by_for_a_larger_size_at_the_most_replicas(fleetcast):
    pools = [{"name": "small"}, {"name": "large", "warm_pool": {"nodes": 1}}]
    text = scenario(QUIET, pools=pools, resize={"windows": [{"from": "00:30", "pool": "large"}]}, **AT_MAX)
    assert fleetcast.run(text).summary().cost == approx(1.8 + 3.6)


def test_debt_from_the_burn_in_is_not_on_the_bill(fleetcast):
    # The node is always in a step, and earns a quarter of that.
    burstable = {"baseline": "25%", "accrues_for": "2h", "mode": "unlimited", "surplus_price": "4/h"}
    results = fleetcast.run(scenario(trace(fleetcast, [(0, 800_000)]), "2h", {"burn_in": "1h"}, burstable=burstable))
    assert costs(results, "burst_surplus") == approx({"main": 3})


def test_the_end_of_a_capacity_block_does_not_cut_a_reservations_hour_in_two(fleetcast):
    # The block is paid for until 01:30, and four other nodes run from 01:00 to 01:15.
    burst = {"policy": "schedule", "windows": [{"from": "01:00", "to": "01:15", "replicas": 4}]}
    deployments = [{"name": "a", "serves": ["a"], "purchase": "capacity-block"},
                   {"name": "b", "serves": ["b"], "scaling": burst}]
    commitments = [{"kind": "capacity-block", "count": 1, "term": "2h", "price": "2/h"},
                   {"kind": "reserved", "count": 1, "term": "1y", "price": "3/h"}]
    text = fleet({"a": QUIET, "b": QUIET}, "2h", {"interval": "30m"}, deployments=deployments, commitments=commitments)
    results = fleetcast.run(text)
    assert by_deployment(results) == approx({"a": 3, "b": 6})
    assert results.series().cost.values == approx([2.5, 2.5, 2.5, 1.5])
