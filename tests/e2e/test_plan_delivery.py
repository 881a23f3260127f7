"""The months before what is signed has arrived, and limits on money, against arithmetic. Four nodes rent for 2,920."""

import csv

import pytest
from pytest import approx
from test_futures import CERTAIN
from test_plan import plan
from test_plan_command import chat
from test_plan_figures import quoted_from_month_2
from test_plan_horizon import bought, steady

LATE = {"term": "7month", "price": "0.25/h", "lead_time": "5month"}
FREE_TO_RUN = {"life": "3y", "electricity": 0, "colocation": 0, "maintenance": "0%", "cost_of_capital": "0%"}


def api(monthly):
    return {"input_price": monthly / (3.9 * 60 * 730) * 1e6, "output_price": 0, "ttft": "1s", "tpot": "1ms"}


def four(**limits):
    scenario = steady(4, **{"finalists": 4, "discount_rate": "0%", **limits})
    del scenario["defaults"]["instance"]["reserved_1y_price"]
    return scenario


def triggers(answer):
    return {each["kind"]: each["factor"] for each in answer["plan_again"]}


def with_job(scenario, workers):
    job = {"kind": "batch", "every": "1d", "deadline": "23h", "work": f"{20 * workers}h", "gpus": 1}
    scenario["workloads"]["job"] = job
    scenario["defaults"]["jobs"] = {"workers": workers}
    return scenario


def two_models(**limits):
    scenario = four(finalists=1, **limits)
    main = scenario["workloads"]["main"]
    scenario["workloads"] = {"a": main | {"model": "llama-3.1-8b"}, "b": main | {"model": "qwen3-8b"}}
    scenario["defaults"]["instance"] = {"accelerator": "h100-sxm", "gpus": 1, "price": "1/h"}
    return scenario


def test_the_api_bridges_the_wait_beside_a_held_fee(fleetcast):
    held = {"instance": "aws/g6.xlarge", "count": 1, "price": "0.1/h", "ends": "1y"}
    answer = plan(fleetcast, four(quotes=[LATE], api=api(1500), held=[held]))
    assert answer["horizon_cost"]["p50"] == approx(5 * 1500 + 7 * 730 + 12 * 73, rel=0.002)


def test_waiting_on_the_api_beats_an_offer_that_starts_at_once(fleetcast):
    scenario = four(quotes=[LATE], api=api(1500))
    scenario["defaults"]["instance"]["reserved_1y_price"] = "0.4/h"
    assert plan(fleetcast, scenario)["horizon_cost"]["p50"] == approx(5 * 1500 + 7 * 730, rel=0.002)


def test_the_budget_takes_the_dearer_quote_that_needs_no_month_of_rent(fleetcast):
    quotes = [{"term": "11month", "price": "0.3/h", "lead_time": "1month"}, {"term": "1y", "price": "0.5/h"}]
    assert bought(plan(fleetcast, four(quotes=quotes)), "lead_time") == [(1,)]
    assert bought(plan(fleetcast, four(quotes=quotes, budget="2000/month")), "lead_time") == [(0,)]


def test_the_months_between_an_ending_term_and_a_delivery_must_fit_the_budget(fleetcast):
    scenario = four(quotes=[{"term": "1y", "price": "0.5/h", "lead_time": "6month"}], budget="1500/month",
                    held=[{"count": 4, "price": "0.5/h", "ends": "1month"}])
    verdict = " ".join(plan(fleetcast, scenario, status=3)["verdict"])
    assert "the budget, by 1,420" in verdict and "month 0, from today, costs 1,460, and month 1 costs 2,920" in verdict


def test_one_measure_ranks_all_the_finalists(fleetcast):
    """Owning beats the API over three years, falling rent beats that, and the API until rent has fallen beats all."""
    scenario = four(api=api(2500), horizon="3y") | {"price_trend": "-30%/year"}
    scenario["defaults"]["ownership"] = {"price": 19800, **FREE_TO_RUN}
    answer = plan(fleetcast, scenario)
    free = sum(min(2500, 2920 * 0.7 ** ((m + 0.5) / 12)) for m in range(36))
    assert answer["winner"] == "the API alone" and answer["horizon_cost"]["p50"] == approx(36 * 2500)
    assert f"would bring it to {round(free, -1):,.0f}," in " ".join(answer["verdict"])


def test_a_job_does_not_rule_out_the_api_alone(fleetcast):
    scenario = with_job(four(api=api(500), stress=True), 1)
    assert plan(fleetcast, scenario)["finalists"][0]["monthly_cost"] == approx(500 + 730 * 20 / 24, rel=0.002)


@pytest.mark.parametrize("limits, months", [
    ({"quotes": [{"term": "35month", "price": "0.2/h", "lead_time": "1month"}]}, None),
    ({"held": [{"count": 4, "price": "1/h", "ends": "6month"}]}, approx(6 + 28800 / 2920)),
])
def test_a_purchase_pays_back_only_from_rent_that_it_spares(fleetcast, limits, months):
    scenario = four(horizon="3y", stress=True, **limits)
    scenario["defaults"]["ownership"] = {"price": 7200, **FREE_TO_RUN}
    found = plan(fleetcast, scenario)["break_evens"]
    assert [each["value"] for each in found if each["kind"] == "purchase"] == [months]


def test_only_its_nodes_get_cheaper_where_the_rival_overflows(fleetcast):
    """One node takes a request a minute, which would cost 2,500 / 3.9 a month at the API."""
    answer = plan(fleetcast, four(api=api(2500), stress=True))
    gap = answer["finalists"][1]["monthly_cost"] - 2500
    assert answer["finalists"][1]["name"].startswith("fixed 1, API beyond")
    assert triggers(answer)["price"] == approx(1 - gap / 730, rel=0.01)


def test_idle_commitments_are_no_reason_to_try_always_on(fleetcast):
    verdict = " ".join(plan(fleetcast, four(held=[{"count": 8, "price": "0.7/h", "ends": "1y"}]))["verdict"])
    assert "40% more than the 2,920" in verdict and "add that to the candidates" not in verdict


def test_models_pool_a_limit_that_is_too_small_to_share(fleetcast):
    scenario = two_models(savings_plan={"discount": "40%"}, max_obligation=10000)
    assert bought(plan(fleetcast, scenario), "month", "obligation")[0] == (0, approx(0.6 * 730 * 12))


def test_two_models_can_both_buy_nodes_that_arrive_later(fleetcast):
    scenario = two_models(horizon="3y", lead_time="3month")
    scenario["defaults"]["ownership"] = {"price": 7200, **FREE_TO_RUN}
    assert plan(fleetcast, scenario)["horizon_cost"]["p50"] == approx(3 * 5840 + 33 * 1600, rel=0.002)


def test_two_models_can_be_planned_beside_a_job(fleetcast):
    answer = plan(fleetcast, with_job(two_models(), 2))
    assert answer["finalists"][0]["monthly_cost"] == approx(8 * 730 + 2 * 730 * 20 / 24, rel=0.002)


def test_a_month_that_is_prepaid_does_not_choose_the_year(fleetcast):
    held = {"instance": "lab/two", "count": 3, "price": 0, "ends": "1month"}
    scenario = quoted_from_month_2("2/h", finalists=2, quotes=[], horizon="1y", longest_term=0, held=[held])
    assert plan(fleetcast, scenario)["horizon_cost"]["p50"] == approx(12 * 2920)


def test_more_is_signed_than_pays_if_the_budget_needs_it(fleetcast):
    scenario = four(budget="2200/month") | {"price_trend": "-60%/year"}
    scenario["defaults"]["instance"]["reserved_1y_price"] = "0.7/h"
    assert bought(plan(fleetcast, scenario), "count") == [(4,)]


def test_the_api_takes_the_traffic_back_when_the_quote_ends(fleetcast):
    answer = plan(fleetcast, four(quotes=[{"term": "6month", "price": "0.25/h"}], api=api(1500), stress=True))
    assert answer["horizon_cost"]["p50"] == approx(6 * 730 + 6 * 1500, rel=0.002)
    assert triggers(answer)["price"] == approx(730 / 1500, rel=0.005) and "decline" not in triggers(answer)


def test_a_job_does_not_get_cheaper_with_the_api(fleetcast):
    answer = plan(fleetcast, with_job(four(api=api(3500), stress=True, policies="fixed"), 8))
    assert triggers(answer)["price"] == approx(2920 / 3500, rel=0.01)


def test_a_purchase_does_not_pay_back_where_rent_falls_fast_enough(fleetcast):
    scenario = four(horizon="3y", stress=True) | {"price_trend": "-30%/year"}
    scenario["defaults"]["ownership"] = {"price": 19800, **FREE_TO_RUN}
    assert [each["value"] for each in plan(fleetcast, scenario)["break_evens"] if each["kind"] == "purchase"] == [None]


def test_waiting_under_a_limit_only_puts_the_same_purchases_off(fleetcast):
    """Each node saves 730 - 200 a month, and all four come three months later."""
    scenario = four(horizon="3y", max_upfront=15000)
    scenario["defaults"]["ownership"] = {"price": 7200, **FREE_TO_RUN}
    assert plan(fleetcast, scenario)["horizon"]["cost_of_waiting"] == approx(4 * 3 * 530, rel=0.01)


def test_the_api_bridges_the_wait_however_few_finalists_are_asked_for(fleetcast):
    answer = plan(fleetcast, four(quotes=[LATE], api=api(1500), finalists=1))
    assert answer["horizon_cost"]["p50"] == approx(5 * 1500 + 7 * 730, rel=0.002)


def test_every_table_of_a_plan_that_signs_can_be_exported_twice(fleetcast):
    plan(fleetcast, four(quotes=[LATE], finalists=1))
    assert {"horizon", "horizon/ladder", "purchases"} <= set(fleetcast("export", "plan.h5").stdout.split())
    for table in 2 * ["plan", "purchases", "horizon", "horizon/ladder"]:
        fleetcast("export", "plan.h5", table, "-o", "table.csv")
    rows = csv.DictReader((fleetcast.directory / "table.csv").read_text().splitlines())
    assert [float(row["nodes"]) for row in rows] == 5 * [0] + 7 * [4]


def test_a_move_that_idles_what_is_held_names_the_fleet_that_is_cheaper_until_then(fleetcast):
    scenario = four(held=[{"instance": "lab/old", "count": 1, "price": "0.9/h", "ends": "2month"}], finalists=2)
    node = {"accelerator": "l40s", "gpus": 1}
    scenario["catalog"] = {"instances": {"lab/old": node | {"price": "1/h"}, "lab/new": node | {"price": "0.5/h"}}}
    scenario["plan"] |= {"instances": ["lab/old", "lab/new"], "longest_term": 0}
    scenario |= {"duration": "10m", "defaults": {}, "workloads": chat()["workloads"]}
    answer = plan(fleetcast, scenario)
    assert [each["unused_fees"] for each in answer["finalists"]] == approx([0.9 * 730, 0])
    assert any("657.00 a month on top. With nothing more signed, lab/old, fixed 1 costs about 660 in all" in line
               for line in answer["verdict"])
    # A term that begins today is paid for whether or not the fleet moves.
    scenario["plan"] |= {"longest_term": "1y", "quotes": [{"instance": "lab/new", "term": "1y", "price": "0.1/h"}]}
    answer = plan(fleetcast, scenario)
    assert bought(answer) and "may pay to move" not in " ".join(answer["verdict"])


def test_a_run_says_that_it_does_not_bill_what_is_held(fleetcast):
    scenario = four(held=[{"count": 1, "price": "0.1/h", "ends": "1y"}])
    scenario["strategies"] = {"own": {"scaling": {"policy": "fixed", "replicas": 4}}}
    assert "only `plan` and `verify` bill plan.held" in fleetcast("run", fleetcast.scenario(scenario)).stderr


def test_a_fleet_that_uses_what_is_held_and_overflows_beats_the_api_alone(fleetcast):
    # One held node serves a quarter of the requests for a fee that is owed anyway.
    held = {"count": 1, "price": "0.5/h", "ends": "1month"}
    answer = plan(fleetcast, four(held=[held], api=api(1200), stress=True, finalists=1, policies=["fixed"]))
    assert answer["horizon_cost"]["p50"] == approx(365 + 0.75 * 1200 + 11 * 1200, rel=0.001)
    looser = answer["other_targets"][0]
    assert (looser["target"], looser["cheapest"]["monthly_cost"]) == approx((0.9, 365 + 0.75 * 1200), rel=0.001)


@pytest.mark.parametrize("lead_time, months", [("2d", 1), ("2w", 1), ("6w", 2), ("62d", 2)])
def test_no_node_is_counted_on_before_it_arrives(fleetcast, lead_time, months):
    quoted = plan(fleetcast, four(quotes=[{"term": f"{12 - months}month", "price": "0.5/h", "lead_time": lead_time}]))
    assert quoted["horizon_cost"]["p50"] == approx(months * 2920 + (12 - months) * 1460, rel=0.002)
    assert ("rounded up" in " ".join(quoted["verdict"])) == (lead_time != "62d")
    scenario = four(horizon="3y", lead_time=lead_time)
    scenario["defaults"]["ownership"] = {"price": 7200, **FREE_TO_RUN}
    assert bought(plan(fleetcast, scenario), "count", "lead_time") == [(4, months)]


def test_the_shorter_quote_wins_where_the_api_takes_the_months_after_it(fleetcast):
    """Against rent the longer one is the better: 20 x 1,460 + 4 x 2,920, and not 12 x 876 + 12 x 2,920."""
    quotes = [{"term": "1y", "price": "0.3/h"}, {"term": "20month", "price": "0.5/h"}]
    answer = plan(fleetcast, four(quotes=quotes, api=api(2000), horizon="2y"))
    assert answer["horizon_cost"]["p50"] == approx(12 * 876 + 12 * 2000, rel=0.002)
    assert "against 48,000 on the API" in " ".join(answer["verdict"])


def test_a_minimum_that_pays_in_every_month_is_no_waste_after_the_horizon(fleetcast):
    answer = plan(fleetcast, four(quotes=[{"term": "20month", "price": "0.25/h", "min": 8}], api=api(1600)))
    assert answer["horizon_cost"]["p50"] == approx(12 * 1460, rel=0.002)


def test_a_quote_that_a_limit_rules_out_is_named(fleetcast):
    quote = {"name": "acme", "term": "1y", "price": "0.25/h", "upfront": 100, "min": 4}
    answer = plan(fleetcast, four(quotes=[quote], max_upfront=399))
    assert not bought(answer) and "acme needs at least 400.00 up front" in " ".join(answer["verdict"])
    assert "Not signed" not in plan(fleetcast, four(quotes=[quote], max_upfront=400))["topics"]


def test_a_quote_that_loses_is_priced(fleetcast):
    quotes = [{"name": name, "term": "1y", "price": price} for name, price in [("low", "0.25/h"), ("high", "0.5/h")]]
    answer = plan(fleetcast, four(quotes=quotes))
    told = answer["verdict"][answer["topics"].index("Not signed")]
    assert told == f"high would cost about {round(4 * 0.25 * 8760, -2):,.0f} more over the horizon, for 4 of the nodes."


def test_a_quote_that_would_save_beside_the_others_may_not_fit_the_budget(fleetcast):
    quotes = [{"name": "big", "term": "1y", "price": "0.6/h", "min": 8, "max": 8},
              {"name": "better", "term": "1y", "price": "0.55/h", "min": 8},
              {"name": "small", "term": "1y", "price": "0.5/h", "max": 2}]
    answer = plan(fleetcast, four(quotes=quotes, growth="20%/month", budget="3000/month"))
    assert "big would not fit the budget" in answer["verdict"][answer["topics"].index("Not signed")]


def test_the_api_takes_over_once_traffic_has_fallen_though_it_is_dearer_today(fleetcast):
    quote = {"term": "3month", "price": "0.5/h"}
    limits = {"api": api(2000 * 3.9 / 0.9), "growth": "-25%/month", "longest_term": "3month"}
    answer = plan(fleetcast, steady(1, quotes=[quote], **limits))
    on_api = [2000 * 0.75 ** (month + 0.5) for month in range(12)]
    assert bought(answer, "count") == [(1,)]
    assert answer["horizon_cost"]["p50"] == approx(3 * 365 + sum(min(each, 730) for each in on_api[3:]), rel=0.01)


def test_a_rented_fleet_says_that_its_horizon_turns_to_the_api(fleetcast):
    answer = plan(fleetcast, steady(1, api=api(2000 * 3.9 / 0.9), growth="-25%/month", longest_term=0))
    on_api = [2000 * 0.75 ** (month + 0.5) for month in range(12)]
    assert answer["horizon_cost"]["p50"] == approx(sum(min(each, 730) for each in on_api), rel=0.01)
    assert "It turns to the API in any month" in answer["verdict"][answer["topics"].index("Horizon")]


def test_held_nodes_make_a_fleet_the_cheaper_below_the_crossing_and_not_above(fleetcast):
    """Two more nodes cost 1,460, and the API 1,465. Twice the traffic takes six more, and half takes none."""
    held = {"count": 2, "price": "0.5/h", "ends": "1y"}
    answer = plan(fleetcast, four(held=[held], api=api(1465), stress=True, longest_term=0))
    told = " ".join(answer["verdict"])
    assert "is the cheaper below about 1.0 times" in told and "overtakes" not in told


def test_a_small_quote_that_loses_is_priced_beside_the_others(fleetcast):
    quotes = [{"name": "low", "term": "1y", "price": "0.25/h"},
              {"name": "high", "term": "1y", "price": "0.5/h", "max": 1}]
    answer = plan(fleetcast, four(quotes=quotes))
    told = answer["verdict"][answer["topics"].index("Not signed")]
    assert told == f"high would cost about {round(0.25 * 8760, -2):,.0f} more over the horizon, for 1 of the nodes."


def test_whoever_waits_on_the_api_may_rent_once_that_is_cheaper(fleetcast):
    scenario = four(quotes=[{"term": "1y", "price": "0.25/h"}], api=api(2000), stress=True)
    answer = plan(fleetcast, scenario | {"price_trend": "-70%/year"})
    free = sum(min(2000, 2920 * 0.3 ** ((m + 0.5) / 12)) for m in range(12))
    assert answer["horizon"]["cost_of_waiting"] == approx(free - 8760, rel=0.01)
    assert "by taking the API alone" not in " ".join(answer["verdict"])
    api_alone = next(each for each in answer["finalists"] if each["name"] == "the API alone")
    assert f"or {free / 8760 - 1:.0%} more if you rent " in api_alone["remark"]
    assert f"its fees alone exceed the API's bill below {730 / 2001:.2} times" in " ".join(answer["verdict"])


def test_a_term_that_bridges_the_wait_is_not_in_the_monthly_cost(fleetcast):
    quotes = [{"term": "3month", "price": "0.4/h"}, {"term": "2y", "price": "0.25/h", "lead_time": "2month"}]
    answer = plan(fleetcast, four(quotes=quotes, horizon="2y"))
    assert answer["finalists"][0]["monthly_cost"] == approx(730)
    assert "from month 3" in answer["verdict"][2] and f"month 2 costs {730 + 1168:,}" in answer["verdict"][2]


def test_a_flat_forecast_knows_that_less_traffic_takes_fewer_nodes(fleetcast):
    """Two nodes are signed at 0.51 each, so once one will do, renting it is the cheaper."""
    scenario = steady(2, quotes=[{"term": "1y", "price": "0.51/h", "min": 2, "lead_time": "1y"}], horizon="2y")
    del scenario["defaults"]["instance"]["reserved_1y_price"]
    (limit,) = plan(fleetcast, scenario)["horizon"]["break_evens"]
    assert 0.4 < limit["traffic_fall"] < 0.5


def test_each_quote_is_weighed_on_a_fleet_that_needs_no_overflow(fleetcast):
    """The API takes the nine months after either quote. Against rent, a small fleet that overflows looks better."""
    quotes = [{"instance": f"lab/{name}", "term": "3month", "price": price, "min": 4}
              for name, price in [("one", "0.2/h"), ("two", "0.3/h")]]
    prices = api(1500) | {"input_price": 1500 / (20 * 730) * 1e6}
    scenario = quoted_from_month_2("1/h", quotes=quotes, api=prices, horizon="1y", stress=False)
    answer = plan(fleetcast, scenario)
    assert answer["horizon_cost"]["p50"] == approx(3 * 4 * 0.2 * 730 + 9 * 1500, rel=0.005)
    assert "lab/two, fixed 4" in [each["name"] for each in answer["finalists"]]


def test_a_minimum_over_the_budget_is_not_signed_where_rent_fits(fleetcast):
    scenario = four(quotes=[{"name": "big", "term": "1y", "price": "0.6/h", "min": 8}], growth="20%/month")
    assert bought(plan(fleetcast, scenario))
    answer = plan(fleetcast, scenario, "plan.budget=3000/month")
    assert answer["finalists"][0]["monthly_cost"] == approx(2920)
    assert "big would not fit the budget." in answer["verdict"]


def test_the_nearest_to_a_budget_is_the_least_over_it(fleetcast):
    """lab/one is the cheaper over three years, but until its quote starts it costs more than lab/two."""
    scenario = quoted_from_month_2("0.9/h", finalists=2, budget="1000/month")
    told = plan(fleetcast, scenario, status=3)["verdict"][0]
    assert f"by {4 * 0.9 * 730 - 1000:,.0f}. The nearest is lab/two" in told


def test_waiting_costs_no_more_than_the_discount_until_then(fleetcast):
    answer = plan(fleetcast, steady(4) | {"uncertainty": {**CERTAIN, "volatility": "25%"}})
    ((count,), *_) = bought(answer, "count")
    assert 0 < answer["horizon"]["cost_of_waiting"] <= 3 * count * 0.4 * 730 + 0.01


def test_the_month_to_leave_the_api_is_told(fleetcast):
    answer = plan(fleetcast, four(api=api(2500), horizon="3y", quotes=[{"term": "1y", "price": "0.9/h"}]),
                  "price_trend=-30%/year")
    month = next(m for m in range(36) if 2920 * 0.7 ** ((m + 0.5) / 12) < 2500)
    assert f"from about month {month}," in " ".join(answer["verdict"])


def test_what_ends_tomorrow_does_not_put_off_its_renewal(fleetcast):
    answer = plan(fleetcast, steady(4, held=[{"count": 4, "price": "0.9/h", "ends": "1d"}]))
    assert bought(answer) == [(0, 4, 12)] and answer["finalists"][0]["monthly_cost"] == approx(4 * 0.6 * 730)
    assert "is taken to have ended" in " ".join(answer["verdict"])


def test_an_answer_that_is_too_long_for_a_screen_is_cut_between_sentences(fleetcast):
    scenario = four(quotes=[LATE | {"name": " ".join(400 * ["vendor"])}, LATE | {"name": "other", "price": "0.3/h"}])
    printed = " ".join(fleetcast("plan", fleetcast.scenario(scenario), "--results", "plan.h5").stdout.split())
    assert printed.count(" ...") == printed.count(". ...") > 0


def test_an_api_that_wins_by_renting_later_says_from_what_traffic(fleetcast):
    """One node costs 730 a month and serves a request a minute. At a fifth of that the API costs half as much."""
    scenario = four(api=api(365 * 3.9 / 0.2), quotes=[{"term": "1y", "price": "0.9/h"}])
    scenario["workloads"]["main"]["arrivals"]["rate"] = "0.2/m"
    scenario["uncertainty"] = CERTAIN | {"volatility": "60%"}
    answer = plan(fleetcast, scenario)
    assert answer["horizon"]["mean_if_free_to_rent"] < answer["horizon_cost"]["mean"]
    assert "from about 2 times today's traffic" in " ".join(answer["verdict"])
