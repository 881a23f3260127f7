"""`fleetcast plan` where it meets other features, against answers known by arithmetic or from `run`."""

from datetime import datetime, timedelta

from pytest import approx
from test_plan import plan, servers


def replaying(fleetcast, rows, **trace):
    """Each row is its seconds since a Monday's midnight, its output tokens and its team."""
    monday = datetime(2026, 3, 2)
    lines = [f"{(monday + timedelta(seconds=at)).isoformat()},1,{tokens},{team}\n" for at, tokens, team in rows]
    fleetcast.write("log.csv", "timestamp,input_tokens,output_tokens,team\n" + "".join(lines))
    scenario = servers(plan={"policies": "fixed", "finalists": 1})
    scenario["workloads"]["main"] = {"trace": {"file": "log.csv", **trace}, "sla": {"ttft": "1s"}}
    return scenario


def test_a_split_trace_is_stressed_part_by_part(fleetcast):
    # The teams' requests come together, and none may wait.
    rows = [(at, 1, team) for at in range(0, 1200, 10) for team in "ab"]
    answer = plan(fleetcast, replaying(fleetcast, rows, split_by="team", shift=0))
    assert answer["winner"] == "fixed 2"
    assert answer["stress"][1]["finalists"][0]["resized_monthly_cost"] == approx(4 * 730)
