"""Features that meet in one run, against arithmetic."""

from pytest import approx
from rig import scenario, steady, trace

QUIET = steady("1/h", 1, "even")
API = {"input_price": 1000, "output_price": 2000, "ttft": "1s", "tpot": "1ms"}


def fleet(workloads, duration="1h", top=None, **strategy):
    return {**scenario(QUIET, duration, top, **strategy), "workloads": workloads}


def costs(results, *items):
    """By workload."""
    rows = results.rows("costs")
    return dict((rows[rows["item"].isin(items)] if items else rows).groupby("workload").amount.sum())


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
