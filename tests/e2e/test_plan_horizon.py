"""The purchase over years, as `plan` gives it, against arithmetic. A node on demand costs 730 a month."""

import math
import re

import pytest
import xarray as xr
import yaml
from pytest import approx
from test_futures import CERTAIN
from test_plan import fixed, plan, servers


def steady(nodes=10, **limits):
    """Evenly spaced requests of a minute each, which so many nodes just keep up with."""
    scenario = servers(ttft="90s", duration="1d", plan={"policies": "fixed", "stress": False, "finalists": 1, **limits})
    scenario["workloads"]["main"]["arrivals"] = {"process": "even", "rate": f"{nodes - 0.1}/min"}
    scenario["defaults"]["engine"]["step_time"]["base"] = "60s"
    scenario["defaults"]["instance"]["reserved_1y_price"] = "0.6/h"
    return scenario


def bought(answer, *keys):
    return [tuple(each[key] for key in keys or ("month", "count", "term")) for each in answer["purchases"]]


def test_growth_is_bought_in_stages_and_the_results_file_has_the_schedule(fleetcast):
    scenario = steady()
    scenario["workloads"]["main"]["arrivals"]["growth"] = "15%/month"
    answer = plan(fleetcast, scenario, flags=["-o", "winner.yaml"])
    needed = [math.ceil(9.9 * 1.15 ** (month + 0.5)) for month in range(12)]
    by_month = {name: fan["p50"] for name, fan in answer["horizon"]["by_month"].items()}
    assert by_month["nodes"] == approx(needed, abs=1.01)
    # A node pays if it runs for two months of the three until the next review.
    held = [by_month["nodes"][month + 1] for month in (0, 3, 6, 9)]
    assert bought(answer) == [(3 * i, count - ([0, *held])[i], 12) for i, count in enumerate(held)]
    cash = [730 * (0.6 * held[month // 3] + max(by_month["nodes"][month] - held[month // 3], 0)) for month in range(12)]
    assert (by_month["cash"], answer["horizon_cost"]["p50"]) == (approx(cash), approx(sum(cash)))
    assert answer["horizon"]["on_demand_cost"]["p50"] == approx(730 * sum(by_month["nodes"]))
    assert answer["finalists"][0]["obligation"] == answer["purchases"][0]["obligation"] == approx(held[0] * 0.6 * 8760)

    (winner,) = yaml.safe_load((fleetcast.directory / "winner.yaml").read_text())["strategies"].values()
    assert [int(each["count"]) for each in winner["commitments"]] == held[:1]
    assert fleetcast.json("run", "winner.yaml")["strategies"][0]["monthly_cost"] == approx(
        answer["finalists"][0]["monthly_cost"])
    months, rows = (xr.load_dataset(fleetcast.directory / "plan.h5", group=name) for name in ("horizon", "purchases"))
    assert list(months.cash.sel(quantile=0.5)) == approx(cash)
    ladder = xr.load_dataset(fleetcast.directory / "plan.h5", group="horizon/ladder")
    assert list(ladder.nodes.sum("layer")) == by_month["committed"]
    assert list(zip(rows.month.values, rows["count"].values, rows.term.values)) == bought(answer)


def test_prices_that_fall_fast_enough_end_the_term(fleetcast):
    # A year's rent comes to 0.6 of today's where prices fall by 67.6%, and to 0.6 x 1.05 at 63.5%.
    scenario = steady(2, discount_rate="0%", review_every="1y")
    answer = plan(fleetcast, scenario, "price_trend=-63%/year")
    assert bought(answer) == [(0, 2, 12)]
    assert answer["horizon"]["break_evens"][0]["price_fall"] == approx(0.676, abs=0.002)
    assert bought(plan(fleetcast, scenario, "price_trend=-64%/year")) == []
    answer = plan(fleetcast, scenario, "price_trend=-70%/year")
    assert bought(answer) == [] and "Sign nothing today." in answer["verdict"]
    assert answer["horizon_cost"]["p50"] == approx(2 * 8760 * 0.7 / math.log(1 / 0.3), rel=0.001)


def test_more_doubt_signs_less_and_widens_the_range(fleetcast):
    scenario = steady(10) | {"duration": "1h"}
    scenario["workloads"]["main"]["arrivals"]["spikes"] = [{"at": "30m", "factor": 1, "lasting": "1m"}]
    known = {"traffic": dict.fromkeys(("weekly", "daily", "hourly", "shift"), 0), "volatility": 0, "prices": 0}
    scenario["uncertainty"] = known
    calm, wild = (plan(fleetcast, scenario, f"uncertainty.growth={doubt}%/month") for doubt in (1, 20))
    assert 0 < wild["purchases"][0]["count"] < calm["purchases"][0]["count"]
    # The last month's middle is 11.5 months away.
    assert wild["horizon"]["by_month"]["traffic"]["p90"][-1] == approx(1.2 ** (1.282 * 11.5), rel=0.2)
    assert calm["horizon"]["stranded_today"]["chance"] < 0.05 < wild["horizon"]["stranded_today"]["chance"]
    costs = [wild["horizon"]["hindsight_cost"], wild["horizon_cost"], wild["horizon"]["on_demand_cost"]]
    assert costs[0]["mean"] < costs[1]["mean"] < costs[2]["mean"]
    assert wild["horizon_cost"]["p10"] < calm["horizon_cost"]["p10"] < calm["horizon_cost"]["p90"] < costs[1]["p90"]
    assert [each["month"] for each in wild["horizon"]["reviews"]] == [3, 6, 9]


@pytest.mark.parametrize("held", [
    {"count": 4, "price": "0.5/h", "ends": "6month"}, {"count": 4, "price": "0.5/h", "ends": "2027-07-01"},
    {"kind": "savings-plan", "spend": "2/h", "discount": "50%", "ends": "180d"},
])
def test_what_is_held_is_topped_up_and_replaced_when_it_ends(fleetcast, held):
    scenario = steady(held=[held], as_of="2027-01-01")
    scenario["catalog"] = {"instances": {"lab/node": scenario["defaults"]["instance"] | {"accelerator": "l40s"}}}
    scenario["defaults"]["instance"] = scenario["plan"]["held"][0]["instance"] = "lab/node"
    answer = plan(fleetcast, scenario)
    assert bought(answer) == [(0, 6, 12), (6, 4, 12)]
    assert answer["finalists"][0]["monthly_cost"] == approx(730 * (2 + 6 * 0.6))
    assert answer["horizon_cost"]["p50"] == approx(730 * (6 * 2 + 12 * 6 * 0.6 + 6 * 4 * 0.6))


def test_what_is_held_for_other_nodes_is_still_paid(fleetcast):
    answer = plan(fleetcast, steady(2, held=[{"instance": "aws/g5.xlarge", "count": 1, "price": "1/h", "ends": "2y"}]))
    assert answer["horizon_cost"]["p50"] == approx(2 * 0.6 * 8760 + 2 * 8760)
    assert any("no use for commitments that you hold, which cost 730.00" in line for line in answer["verdict"])


def test_a_quote_is_signed_only_if_its_minimum_pays(fleetcast):
    quote = {"name": "vendor", "term": "1y", "price": "0.4/h", "minimum_spend": "3500/month", "ramp": ["50%"]}
    answer = plan(fleetcast, steady(quotes=[quote]))
    assert bought(answer, "name", "count", "obligation") == [("vendor", 12, approx(0.4 * 730 * (6 + 11 * 12)))]
    assert answer["horizon"]["by_month"]["cash"]["p50"][:2] == approx([730 * (6 * 0.4 + 4), 730 * 12 * 0.4])
    quote["minimum_spend"] = "5000/month"
    assert bought(plan(fleetcast, steady(quotes=[quote])), "name") == [("reserved 1y",)]


def test_limits_on_obligation_and_cash_hold(fleetcast):
    assert bought(plan(fleetcast, steady(max_obligation=3.5 * 0.6 * 8760)))[0] == (0, 3, 12)
    block = {"kind": "capacity-block", "term": "6month", "price": "0.3/h", "standing": True}
    answer = plan(fleetcast, steady(quotes=[block], longest_term="6month", max_upfront=4.5 * 0.3 * 4380))
    assert bought(answer) == [(month, 4, 6) for month in (0, 3, 6, 9)]
    assert answer["horizon"]["by_month"]["cash"]["p50"][:2] == approx([4 * 0.3 * 4380 + 6 * 730, 6 * 730])
    over = plan(fleetcast, steady(max_p90=50000), status=3)
    assert "within plan.max_p90 of 50,000" in over["verdict"][0] and "at 52,560" in over["verdict"][0]


def test_nodes_that_take_months_to_arrive_are_rented_until_then(fleetcast):
    scenario = steady(2, horizon="3y", lead_time="4month", longest_term=0)
    free = {"electricity": 0, "colocation": 0, "maintenance": "0%"}
    scenario["defaults"]["ownership"] = {"price": 7200, "life": "3y", **free}
    answer = plan(fleetcast, scenario)
    assert bought(answer, "month", "kind", "count", "lead_time") == [(0, "owned", 2, 4)]
    assert answer["horizon"]["by_month"]["cash"]["p50"][:5] == approx([14400 + 1460, 1460, 1460, 1460, 0])
    assert answer["horizon_cost"]["p50"] == approx(4 * 1460 + 32 * 400)


def test_sustained_use_is_counted_where_the_provider_gives_it(fleetcast):
    scenario = steady(2, longest_term=0)
    scenario["catalog"] = {"instances": {"gcp/old": {"accelerator": "t4", "gpus": 1, "price": "1/h"}}}
    scenario["defaults"]["instance"] = "gcp/old"
    answer = plan(fleetcast, scenario)
    assert (answer["finalists"][0]["monthly_cost"], answer["horizon_cost"]["p50"]) == approx((1.4 * 730, 1.4 * 8760))


def test_a_commitment_written_by_hand_is_judged_on_the_same_paths(fleetcast):
    scenario = fixed([4], rate="1/s", ttft="10s", plan={"stress": False})
    del scenario["sweep"]
    fleet = {"scaling": {"policy": "fixed", "replicas": 4}}
    reserved = {"kind": "reserved", "count": 4, "term": "1y", "price": "0.8/h"}
    scenario["strategies"] = {"rent": fleet, "reserve": fleet | {"commitments": [reserved]}}
    assert bought(plan(fleetcast, scenario), "count", "obligation") == [(4, approx(4 * 0.8 * 8760))]
    for setting, rent in [("price_trend=-50%/year", 4 * 8760 * 0.5 / math.log(2)),
                          ("plan.growth=-20%/month", 730 * sum(math.ceil(4 * 0.8 ** (i + 0.5)) for i in range(12)))]:
        finalists = plan(fleetcast, scenario, setting)["finalists"]
        costs = [(each["name"], each["horizon_cost"]["p50"]) for each in finalists]
        assert costs == [("rent", approx(rent, rel=0.001)), ("reserve", approx(4 * 0.8 * 8760, rel=0.001))]


QUOTE = {"term": "1y", "price": "0.5/h"}


@pytest.mark.parametrize("limits, cause", [
    ({"quotes": [QUOTE | {"term": "14d"}]}, "whole months"),
    ({"quotes": [QUOTE | {"instance": "aws/p5.48xlarg"}]}, "aws/p5.48xlarge"),
    ({"quotes": [QUOTE | {"instance": "aws/p5.48xlarge"}]}, "defaults.instance is another"),
    ({"quotes": [QUOTE | {"min": 4, "max": 2}]}, "minimum is 4"),
    ({"quotes": [QUOTE | {"min": 4, "standing": True}]}, "only today"),
    ({"quotes": [QUOTE | {"ramp": ["50%", "25%"]}]}, "must not fall"),
    ({"quotes": [QUOTE | {"lead_time": "1y"}]}, "after the horizon"),
    ({"held": [{"count": 1, "ends": "1y"}]}, "needs 'price'"),
    ({"held": [{"count": 1, "price": 0, "spend": "1/h", "ends": "1y"}]}, "takes no 'spend'"),
    ({"held": [{"count": 1, "price": 0, "ends": "2027-05-01"}]}, "state plan.as_of"),
    ({"held": [{"count": 1, "price": 0, "ends": "2027-05-01"}], "as_of": "2027-06-01"}, "after plan.as_of"),
    ({"lead_time": "3month"}, "needs defaults.ownership"),
    ({"review_every": "7d"}, "review_every"),
    ({"growth": "10%"}, "over a period"),
])
def test_terms_that_cannot_be_meant_are_refused_with_their_line(fleetcast, limits, cause):
    error = fleetcast("plan", fleetcast.scenario(steady(**limits)), status=2).stderr
    assert cause in error and "scenario.yaml:" in error


def test_two_models_on_one_kind_of_node_make_one_purchase(fleetcast):
    chat = {"arrivals": {"rate": "6/min"}, "input_tokens": 100, "output_tokens": 10}
    chat["sla"] = {"ttft": "5s", "target": "90%"}
    scenario = steady() | {"duration": "10m", "defaults": {"instance": "aws/g6e.xlarge"}}
    scenario["workloads"] = {"a": chat | {"model": "llama-3.1-8b"}, "b": chat | {"model": "mistral-7b-v0.1"}}
    answer = plan(fleetcast, scenario)
    assert bought(answer) == [(0, 2, 12)]
    assert answer["horizon_cost"]["p50"] == approx(12 * answer["finalists"][0]["monthly_cost"])
    names = [each["name"] for each in answer["horizon"]["break_evens"]]
    assert len(set(names)) == len(names) == 2


def test_a_quota_that_growth_will_meet_is_told(fleetcast):
    answer = plan(fleetcast, steady(2, growth="10%/month"), "defaults.scaling.max=4")
    assert any("within the quota no size is known to hold at 2.2 times" in line for line in answer["verdict"])


def test_what_is_held_in_vain_counts_against_the_budget_and_is_no_risk_of_less_traffic(fleetcast):
    """Two reserved nodes cost 876 a month, and the other one 730."""
    held = [{"instance": "aws/g5.xlarge", "count": 1, "price": "1/h", "ends": "1y"}]
    answer = plan(fleetcast, steady(2, held=held, budget="1610/month"))
    assert answer["horizon"]["stranded_today"]["chance"] == 0
    answer = plan(fleetcast, steady(2, held=held, budget="1600/month"), status=3)
    assert "what binds is the budget, by 6.00" in answer["verdict"][0]


def test_a_fleet_with_room_to_spare_is_not_taken_to_have_it_at_any_traffic(fleetcast):
    """One node keeps up with twice the traffic, but needs as many nodes as there are requests a minute."""
    scenario = steady(longest_term=0)
    scenario["workloads"]["main"]["arrivals"]["rate"] = "0.4/min"
    scenario["uncertainty"] = CERTAIN | {"growth": "0%/month", "volatility": "30%", "prices": "0%/year"}
    months = plan(fleetcast, scenario)["horizon"]["by_month"]
    traffic, nodes = months["traffic"]["p90"][-1], months["nodes"]["p90"][-1]
    assert 3 < traffic < 4 and nodes == approx(math.ceil(0.4 * traffic), abs=0.5)


def test_a_small_fleet_that_overtakes_the_api_is_sized_for_all_its_traffic(fleetcast):
    """The API costs 420 a month today. The quote's node costs 431, and keeps up with ten times the traffic."""
    api = {"input_price": 420e6 / (0.1 * 60 * 730), "output_price": 0, "ttft": "1s", "tpot": "1ms"}
    scenario = steady(api=api, quotes=[{"name": "vendor", "term": "1y", "price": "0.59/h"}])
    scenario["workloads"]["main"]["arrivals"]["rate"] = "0.1/min"
    scenario["uncertainty"] = CERTAIN | {"growth": "0%/month", "volatility": "30%", "prices": "0%/year"}
    answer = plan(fleetcast, scenario)
    assert answer["winner"] == "fixed 1" and answer["horizon_cost"]["p90"] == approx(0.59 * 8760, rel=0.001)
    assert answer["verdict"][answer["topics"].index("Sign")].endswith("if the quote lapses.")


def test_the_mean_is_told_where_it_is_far_from_the_median(fleetcast):
    scenario = steady(3, longest_term=0, horizon="3y") | {"uncertainty": CERTAIN}
    answer = plan(fleetcast, scenario)
    mean = answer["horizon_cost"]["mean"]
    assert mean > 1.3 * answer["horizon_cost"]["p50"]
    told = re.search(r"its mean is ([\d,]+)\.", " ".join(answer["verdict"]))[1]
    assert float(told.replace(",", "")) == approx(mean, rel=0.025)
