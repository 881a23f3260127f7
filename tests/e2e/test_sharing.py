"""Shared nodes, fractions of a GPU, swapping and vertical scaling, on timelines worked out by hand."""

import h5py
import pytest
from pytest import approx
from rig import scenario, steady, timeline, trace

QUIET = steady("1/h", 1, "even")


def fleet(names, workloads=None, duration="1h", interval="10m", **strategy):
    """A deployment for each workload; `names` maps them to their own settings."""
    deployments = [{"name": name, "serves": [name], **own} for name, own in names.items()]
    strategy.setdefault("shared_nodes", {})
    text = scenario(QUIET, duration, {"interval": interval}, deployments=deployments, **strategy)
    return {**text, "workloads": workloads or dict.fromkeys(names, QUIET)}


def by_deployment(results, variable="cost"):
    with h5py.File(results.path) as file:
        return list(file["deployments/summary"][variable][:].ravel())


def test_deployments_pay_for_a_shared_node_by_the_gpus_that_they_hold(fleetcast):
    first_half = {"policy": "schedule", "windows": [{"to": "00:30", "replicas": 1}]}
    names = {"large": {"engine": {"tensor_parallel": 3}}, "small": {"scaling": first_half}}
    for interval in "1m", "1h":
        results = fleetcast.run(fleet(names, interval=interval, instance={"gpus": 4}))
        assert by_deployment(results) == approx([0.75 * 1.8 + 1.8, 0.25 * 1.8])
        assert by_deployment(results, "gpu_hours") == approx([3.5, 0.5])
    assert fleetcast.run(fleet(names, instance={"gpus": 4}, shared_nodes=None)).summary().cost == approx(3.6 + 1.8)


def test_what_rounding_adds_is_shared_as_the_node_was(fleetcast):
    # The node is up for 20 minutes and billed for 40. `a` has it alone for 15, and shares it for 5.
    ends = {"a": "00:20", "b": "00:05"}
    names = {name: {"scaling": {"policy": "schedule", "windows": [{"to": ends[name], "replicas": 1}]}} for name in ends}
    for interval in "1m", "1h":
        results = fleetcast.run(fleet(names, interval=interval, instance={"gpus": 2}, billing={"minimum": "40m"}))
        assert by_deployment(results) == approx([2.4 * 17.5 / 20, 2.4 * 2.5 / 20])


def test_a_commitment_is_shared_out_as_its_node_is(fleetcast):
    names = {"large": {"engine": {"tensor_parallel": 3}}, "small": {}}
    reserved = [{"kind": "reserved", "count": 1, "term": "1y", "price": "2/h"}]
    assert by_deployment(fleetcast.run(fleet(names, instance={"gpus": 4}, commitments=reserved))) == approx([1.5, 0.5])


@pytest.mark.parametrize(
    "fractions, nodes",
    [([0.5] * 4, 1), ([0.6, 0.6, 0.6], 2), ([0.6, 0.7, 0.3, 0.4], 1), ([0.1, 1, 0.9], 1), ([0.6, 0.6, 1], 2)],
)
def test_a_fraction_stays_on_one_gpu(fleetcast, fractions, nodes):
    names = {f"m{i}": {"engine": {"gpu_fraction": fraction}} for i, fraction in enumerate(fractions)}
    results = fleetcast.run(fleet(names, instance={"gpus": 2}))
    assert by_deployment(results) == approx([3.6 * nodes * fraction / sum(fractions) for fraction in fractions])


def test_fractions_of_one_deployment_fill_a_gpu(fleetcast):
    text = scenario(trace(fleetcast, [(0, 360_000)]), engine={"gpu_fraction": 0.3}, scaling={"replicas": 4})
    summary = fleetcast.run(text).summary()
    assert (summary.nodes, summary.gpu_hours, summary.gpu_hours_serving) == (2, 2, approx(0.3))


def test_a_fraction_has_that_part_of_the_memory_and_the_speed(fleetcast):
    def on(fraction, model="llama-3.1-8b"):
        engine = {"step_time": None, "gpu_fraction": fraction, "max_model_len": 4096}
        return scenario({**steady("1/min"), "model": model}, instance={"accelerator": "h100-sxm"}, engine=engine)

    whole, half = (fleetcast.run(on(fraction)).summary() for fraction in (1, 0.5))
    # A lone request waits for the weights to be read, but for a small fixed cost.
    assert 1.7 < half.tpot_mean / whole.tpot_mean < 2
    assert "does not fit" in fleetcast.refusal(on(0.2))


def test_a_model_swaps_out_the_one_idle_longest(fleetcast):
    # Two GPUs, which `a` and `b` have at first. `c` waits until they are idle, and takes b's, which was the first.
    # `b` then takes that of `c`; and `c` finds both busy until b's request ends at 125 s.
    rows = {"a": [(0, 200), (10, 1), (101, 3000)], "b": [(0, 100), (100, 2000)], "c": [(0, 1), (110, 1)]}
    workloads = {name: trace(fleetcast, own, f"{name}.csv") for name, own in rows.items()}
    swapping = {"shared_nodes": {"max": 1, "swap": True}, "cold_start": {"cached": {"weights": "5s"}}}
    text = fleet(dict.fromkeys(rows, {}), workloads, "200s", instance={"gpus": 2}, **swapping)
    results = fleetcast.run(text, "--requests")
    log = results.rows("request_log").sort_values(["workload", "arrival"])
    assert list(log.first_token - log.arrival) == approx([0.01, 0.01, 0.01, 0.01, 5.01, 6.01, 20.01])
    assert by_deployment(results, "swaps") == [0, 2, 1]


def test_a_model_that_finds_no_room_is_reported(fleetcast):
    text = fleet({"a": {}, "b": {}}, shared_nodes={"max": 1})
    assert "deployment b wanted more replicas than shared_nodes.max" in fleetcast.run(text).stderr
    assert "warning" not in fleetcast.run(text, "--set", "defaults.instance.gpus=2").stderr


def test_kept_nodes_are_paid_for_when_empty_and_spare_a_start_its_provisioning(fleetcast):
    workloads = {"a": trace(fleetcast, [(0, 1)], "a.csv"), "b": trace(fleetcast, [(0, 1)], "b.csv")}
    scaling = {"policy": "serverless", "target": 1, "idle_timeout": "1s"}
    text = fleet({"a": {}, "b": {}}, workloads, instance={"gpus": 2}, shared_nodes={"min": 1}, scaling=scaling)
    results = fleetcast.run(text)
    assert by_deployment(results) == approx([1.8, 1.8])
    assert results.summary().ttft_mean == approx(0.01)


def test_kv_tiers_are_on_the_bill(fleetcast):
    prices = {"host": "0.10/h", "nvme": "0.02/h", "shared": "5/h"}
    tiers = {name: {"capacity": "1GB", "bandwidth": "1GB/s", "price": price} for name, price in prices.items()}
    settings = {"engine": {"kv_bytes_per_token": "1kB"}, "kv_tiers": tiers, "scaling": {"replicas": 3}}
    bill = fleetcast.run(scenario({**QUIET, "shared_prefix": 10}, "2h", **settings)).rows("bill")
    expected = {"on_demand": 21.6, "kv_host": 0.6, "kv_nvme": 0.12, "kv_shared": 10}
    assert dict(zip(bill["item"], bill.amount)) == approx(expected)


SIZES = [{"name": "small"}, {"name": "large", "instance": {"price": "7.20/h"}}]


@pytest.mark.parametrize(
    "surge, small, large",
    [
        # Each move has two starts of 30 s, during which a third node is paid for.
        (1, [(0, 2), (630, 1), (660, 0), (1800, 1), (1830, 2)], [(600, 1), (630, 2), (1830, 1), (1860, 0)]),
        (2, [(0, 2), (630, 0), (1800, 2)], [(600, 2), (1830, 0)]),
    ],
)
def test_a_schedule_replaces_replicas_in_turn_and_pays_for_the_overlap(fleetcast, surge, small, large):
    resize = {"windows": [{"from": "00:10", "to": "00:30", "pool": "large"}], "surge": surge}
    text = scenario(QUIET, top={"interval": "10s"}, pools=SIZES, resize=resize, scaling={"replicas": 2})
    results = fleetcast.run(text)
    assert (timeline(results, "default/small"), timeline(results, "default/large")) == (small, large)
    assert results.summary().cost == approx(4.86 + 2 * 2.46)
    assert set(results.series().replicas_ready.values) == {2}


@pytest.mark.parametrize("above, below", [(4, 1.5), ("4/s", "1.5/s")])
def test_load_moves_a_deployment_up_and_only_well_under_it_down(fleetcast, above, below):
    # Requests last 1 s, and come 2, 5, 2 and 1 a second for an hour each.
    workload = steady("1/s", process="even")
    workload["arrivals"]["daily"] = [2, 5, 2] + [1] * 21
    resize = {"load": [{"pool": "large", "above": above, "below": below}]}
    results = fleetcast.run(scenario(workload, "4h", {"interval": "30s"}, pools=SIZES, resize=resize))
    assert timeline(results, "default/large") == [(3900, 1), (11130, 0)]


@pytest.mark.parametrize(
    "text, message",
    [
        (fleet({"a": {}, "b": {"instance": {"gpus": 2}}}), "their 'instance' must be the same"),
        (fleet({"a": {}, "b": {"cold_start": {"container": "1m"}}}), "their 'container' must be the same"),
        (scenario(QUIET, pools=[*SIZES, {"name": "xl"}], resize={"windows": [{"pool": "large"}]}), "calls for xl"),
        (fleet({"a": {"engine": {"tensor_parallel": 2}}}), "has replicas that span nodes"),
        (fleet({"a": {}}, shared_nodes={"min": 2, "max": 1}), "must not exceed max"),
        (scenario(QUIET, engine={"gpu_fraction": 0.5, "tensor_parallel": 2}), "on one GPU"),
        (scenario(QUIET, resize={"windows": [{"pool": "large"}]}), "a pool for each size"),
        (scenario(QUIET, pools=SIZES, resize={"windows": [{"pool": "larg"}]}), "did you mean 'large'"),
        (scenario(QUIET, pools=SIZES, resize={"windows": [{"pool": "large", "to": "9"}]}), "a time of day"),
        (scenario(QUIET, pools=SIZES, resize={"load": [{"pool": "large", "above": 1, "below": "1/s"}]}), "both rates"),
    ],
)
def test_contradictions_are_refused(fleetcast, text, message):
    assert message in fleetcast.refusal(text)
