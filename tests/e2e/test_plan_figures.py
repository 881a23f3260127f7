"""The figures around a plan's winner, against arithmetic. A node on demand costs 730 a month."""

import pytest
import xarray as xr
from pytest import approx
from test_plan import plan, servers
from test_plan_futures import quotes
from test_plan_horizon import bought, steady


def stress(answer, name):
    return next(each["finalists"][0] for each in answer["stress"] if each["condition"] == name)


@pytest.mark.parametrize("penalty", [0, 1])
def test_the_search_ends_for_an_autoscaled_batcher_that_waits(fleetcast, penalty):
    scenario = servers("1/s", "5s", plan={"policies": "autoscaled", "stress": False, "finalists": 1})
    scenario["workloads"]["main"]["sla"]["penalty"] = penalty
    batching = {"policy": "static", "max_queue_delay": "100ms"}
    scenario["defaults"]["engine"] = {"max_num_seqs": 8, "batching": batching, "step_time": {"base": "100ms"}}
    path = fleetcast.scenario(scenario)
    assert "It costs 730" in fleetcast("plan", path, timeout=120).stdout


def test_a_stress_test_pays_for_what_is_signed_today_and_arrives_later(fleetcast):
    scenario = steady(4, horizon="3y", lead_time="4month", longest_term=0, stress=True)
    free = {"electricity": 0, "colocation": 0, "maintenance": "0%", "cost_of_capital": "0%"}
    scenario["defaults"]["ownership"] = {"price": 36 * 500, "life": "3y", **free}
    answer = plan(fleetcast, scenario)
    assert bought(answer, "count", "lead_time") == [(4, 4)]
    assert stress(answer, "traffic halved")["resized_monthly_cost"] == approx(4 * 500, rel=0.01)


def test_a_stricter_target_is_free_where_the_commitment_has_nodes_to_spare(fleetcast):
    quote = {"term": "1y", "price": "0.25/h", "minimum_spend": "730/month"}
    limits = {"policies": "fixed", "finalists": 1, "stress": False, "quotes": [quote], "growth": "6%/month"}
    scenario = servers("1/s", "3s", "2h", plan=limits)
    scenario["workloads"]["main"]["sla"]["target"] = "90%"
    answer = plan(fleetcast, scenario)
    assert (answer["winner"], bought(answer, "count")) == ("fixed 2", [(4,)])
    stricter = {each["target"]: each["cheapest"] for each in answer["other_targets"]}[0.999]
    assert (stricter["name"], stricter["monthly_cost"]) == ("fixed 3", approx(730))


def test_a_stricter_target_costs_the_larger_fleet_and_always_on_is_the_fixed_winner(fleetcast):
    scenario = servers("1/s", "3s", "2h", plan={"policies": "fixed", "finalists": 1, "stress": False})
    scenario["workloads"]["main"]["sla"]["target"] = "90%"
    answer = plan(fleetcast, scenario)
    assert answer["always_on"]["monthly_cost"] == answer["finalists"][0]["monthly_cost"] == approx(1460)
    assert {each["target"]: each["cheapest"]["monthly_cost"] for each in answer["other_targets"]}[0.999] == approx(2190)


def test_less_traffic_is_no_reason_to_leave_what_has_been_signed(fleetcast):
    scenario = steady(4, stress=True, finalists=2)
    del scenario["plan"]["policies"]
    reserved = {"kind": "reserved", "count": 4, "term": "1y", "price": "0.9/h"}
    fleet = {"scaling": {"policy": "fixed", "replicas": 4}}
    scenario["strategies"] = {"signed": fleet | {"commitments": [reserved]}, "rented": fleet}
    scenario["sweep"] = {"strategies.rented.scaling.replicas": [2, 4]}
    answer = plan(fleetcast, scenario)
    assert answer["winner"] == "signed" and stress(answer, "traffic halved")["regret"] == approx(0.8)
    assert "decline" not in [each["kind"] for each in answer["plan_again"]]


def test_a_fleet_that_scales_to_zero_is_told_how_far_its_traffic_may_fall(fleetcast):
    """Requests come every 100 s, and a replica that has been idle for 120 s stops. So 17.4% less is too little."""
    scaling = {"policy": "serverless", "target": 1, "idle_timeout": "120s", "min": 0, "max": 1, "initial": 1}
    scenario = servers("0.01/s", duration="1d", strategies={"only": {"scaling": scaling}})
    scenario["workloads"]["main"]["arrivals"]["process"] = "even"
    triggers = {each["kind"]: each["factor"] for each in plan(fleetcast, scenario)["plan_again"]}
    assert triggers["decline"] == approx(100 / 121, abs=0.03)


def quoted_from_month_2(rival_price, **limits):
    """Four nodes are needed. lab/one costs 1 an hour, and 0.7 for the last 34 months of 36 if that is signed today."""
    scenario = quotes(one="1/h", two=rival_price) | {"uncertainty": "none", "duration": "1d"}
    scenario["catalog"]["instances"]["lab/two"]["accelerator"] = "one"
    scenario["workloads"]["chat"] |= {"arrivals": {"process": "even", "rate": "20/h"}, "scale": 1, "input_tokens": 1,
                                      "output_tokens": 4, "sla": {"ttft": "6m"}}
    quote = {"instance": "lab/one", "term": "34month", "price": "0.7/h", "lead_time": "2month"}
    scenario["plan"] |= {"policies": "fixed", "horizon": "3y", "longest_term": "3y", "discount_rate": "0%",
                         "quotes": [quote], **limits}
    return scenario


def test_monthly_figures_are_for_when_what_is_signed_has_arrived(fleetcast):
    answer = plan(fleetcast, quoted_from_month_2("0.95/h", finalists=1, stress=False), flags=["-o", "winner.yaml"])
    assert [each["best"]["monthly_cost"] for each in answer["considered"]] == approx([4 * 730 * 0.7, 4 * 730 * 0.95])
    said = "from month 2, when all that it signs has arrived; month 0, from today, costs 2,920."
    assert said in " ".join(answer["verdict"])
    assert fleetcast.json("run", "winner.yaml")["strategies"][0]["monthly_cost"] == approx(4 * 730 * 0.7)


def test_the_first_month_must_fit_the_budget_too(fleetcast):
    answer = plan(fleetcast, quoted_from_month_2("0.95/h", finalists=2, stress=False, budget="2800/month"))
    assert answer["winner"] == "lab/two, fixed 4"


def test_a_ramp_is_billed_in_full_in_every_figure(fleetcast):
    quote = {"term": "1y", "price": "0.5/h", "min": 4, "ramp": ["25%", "50%"]}
    answer = plan(fleetcast, steady(4, stress=True, quotes=[quote]))
    assert answer["finalists"][0]["monthly_cost"] == approx(4 * 365)
    assert f"month 0, from today, costs {365 + 3 * 730:,}." in " ".join(answer["verdict"])
    costs = [stress(answer, name)["resized_monthly_cost"] for name in ("traffic halved", "traffic doubled")]
    assert costs == approx([4 * 365, 4 * 365 + 4 * 730])


def test_the_results_file_says_that_its_obligation_has_no_ramp(fleetcast):
    quote = {"term": "1y", "price": "0.5/h", "min": 4, "ramp": ["25%", "50%"]}
    fleetcast("plan", fleetcast.scenario(steady(4, quotes=[quote])), "--results", "plan.h5")
    shown = fleetcast("show", "plan.h5")
    assert f"{4 * 12 * 365:,}" in shown.stdout and "with no ramp" in " ".join((shown.stdout + shown.stderr).split())


def test_a_ramped_prepayment_is_spread_over_the_whole_term(fleetcast):
    quote = {"term": "1y", "price": "0.25/h", "upfront": 1200, "min": 4, "ramp": ["25%", "50%"]}
    answer = plan(fleetcast, steady(4, quotes=[quote]))
    costs = [4 * 100 + nodes * 182.5 + (4 - nodes) * 730 for nodes in [1, 2] + 10 * [4]]
    assert answer["horizon"]["by_month"]["cost"]["p50"] == approx(costs)
    assert (answer["finalists"][0]["monthly_cost"], answer["horizon_cost"]["p50"]) == approx((costs[-1], sum(costs)))
    assert f"month 0, from today, costs {costs[0]:,.0f}." in " ".join(answer["verdict"])


def test_what_is_held_until_its_replacement_arrives_is_not_billed_beside_it(fleetcast):
    quote = {"term": "10month", "price": "0.5/h", "lead_time": "2month"}
    held = {"count": 4, "price": "0.8/h", "ends": "2month"}
    answer = plan(fleetcast, steady(4, quotes=[quote], held=[held]))
    assert answer["finalists"][0]["monthly_cost"] == approx(4 * 365)
    assert f"month 0, from today, costs {4 * 584:,}." in " ".join(answer["verdict"])


def test_a_named_instance_that_comes_near_is_costed_over_the_horizon(fleetcast):
    scenario = quoted_from_month_2("0.95/h", finalists=2, stress=False)
    instances = scenario["catalog"]["instances"]
    instances["lab/three"] = instances["lab/two"] | {"price": "1.1/h"}
    instances["lab/four"] = instances["lab/two"] | {"price": "3/h"}
    scenario["plan"]["instances"] = list(instances)
    answer = plan(fleetcast, scenario)
    _, _, third = answer["finalists"]
    assert third["name"] == "lab/three, fixed 4"
    assert third["remark"].startswith(f"costs {36 * 1.1 / (2 + 34 * 0.7) - 1:.0%} more over the horizon")


def test_what_is_signed_and_has_not_yet_arrived_cannot_be_left_for_nothing(fleetcast):
    """With half the traffic it still owes 4 x 0.7 an hour, so two nodes elsewhere at 1.05 would come on top."""
    answer = plan(fleetcast, quoted_from_month_2("1.05/h", finalists=2))
    assert bought(answer, "count", "lead_time") == [(4, 2)] and len(answer["finalists"]) == 2
    assert "decline" not in [each["kind"] for each in answer["plan_again"]]


def test_the_risk_names_the_term_that_stops_paying_first(fleetcast):
    """Two nodes are signed at 0.2 an hour for three years, and two at 0.6 for one."""
    quote = {"name": "long", "term": "3y", "price": "0.2/h", "max": 2}
    answer = plan(fleetcast, steady(4, horizon="3y", longest_term="3y", review_every="1y", discount_rate="0%",
                                    quotes=[quote]))
    assert bought(answer)[:2] == [(0, 2, 36), (0, 2, 12)]
    assert "reserved 1y stops paying, against rent, if prices fall 68% a year" in " ".join(answer["risks"])


def slow_servers(rate, **top):
    """A request takes ten minutes, so that a week of them is quick to play."""
    scenario = servers(rate, "30m", "1d", uncertainty={"traffic": {"weekly": "20%", "daily": 0, "shift": 0}}, **top)
    scenario["workloads"]["main"]["timeout"] = "1d"
    scenario["defaults"]["engine"]["step_time"]["base"] = "10m"
    return scenario


def test_a_rival_that_fails_the_winners_test_climbs_as_the_winner_did(fleetcast):
    """With this seed, ten replicas hold in nine tenths of a rival's 100 futures, and not of a winner's 200."""
    scenario = slow_servers("0.5/min", seed=10, plan={"stress": False, "finalists": 2})
    scenario["defaults"]["scaling"] = {"policy": "fixed", "replicas": 1}
    scenario["strategies"] = {"a": {}, "b": {"instance": {"price": "1.06/h"}}}
    scenario["sweep"] = {"defaults.scaling.replicas": list(range(6, 14))}
    winner, rival = plan(fleetcast, scenario)["finalists"]
    assert (winner["name"], rival["name"]) == ("a[replicas=11]", "b[replicas=11]")
    assert rival["monthly_cost"] == approx(1.06 * 11 * 730) and rival["holds"] >= 0.9


def test_a_resized_fixed_fleet_costs_what_its_name_says(fleetcast):
    answer = plan(fleetcast, slow_servers("0.25/min", plan={"policies": "fixed", "finalists": 1}))
    sizes = [(each["finalists"][0]["resized_to"], each["finalists"][0]["resized_monthly_cost"])
             for each in answer["stress"]]
    sizes += [(each["cheapest"]["name"], each["cheapest"]["monthly_cost"]) for each in answer["other_targets"]]
    assert len(sizes) >= 3
    assert [cost for _, cost in sizes] == approx([730 * int(name.split()[1]) for name, _ in sizes])


def test_a_floor_of_one_node_is_not_tried_beside_no_floor(fleetcast):
    plan(fleetcast, servers("0.5/s", "10s", "1h", plan={"policies": "autoscaled", "finalists": 1, "stress": False}))
    tried = xr.load_dataset(fleetcast.directory / "plan.h5", group="plan").candidate.values
    assert any(" over 2," in name for name in tried) and not any(" over 1," in name for name in tried)


def test_every_named_instance_is_tried_under_every_policy(fleetcast):
    scenario = quotes(one="1/h", two="1.5/h") | {"uncertainty": "none", "duration": "2d"}
    scenario["workloads"]["chat"]["arrivals"] = {"rate": "1/min", "daily": [0, 0, 1, 0]}
    scenario["plan"] |= {"finalists": 1, "stress": False, "policies": ["fixed", "schedule", "scale-to-zero"]}
    plan(fleetcast, scenario)
    tried = xr.load_dataset(fleetcast.directory / "plan.h5", group="plan").candidate.values
    one, two = ({name.split(", ")[1].split()[0] for name in tried if name.startswith(f"lab/{each},")}
                for each in ("one", "two"))
    assert one == two and len(one) >= 3


def test_nothing_is_cheaper_than_the_fees_that_are_held(fleetcast):
    held = {"count": 9, "price": "0.6/h", "ends": "2month"}
    answer = plan(fleetcast, slow_servers("0.5/min", plan={"policies": "fixed", "finalists": 1, "held": [held]}))
    cost, fees = answer["finalists"][0]["monthly_cost"], 9 * 438
    costs = [cost - each["monthly_saving"] for each in answer["knowledge"]]
    costs += [each["cheapest"]["monthly_cost"] for each in answer["other_targets"]]
    assert cost > fees and min(costs) == approx(fees)


def test_a_quote_puts_off_the_staff_that_owned_nodes_need(fleetcast):
    """A node costs 730 rented, 438 on the quote and 365 owned. The staff cost 730 a month, for any number."""
    quote = {"term": "1y", "price": "0.6/h", "min": 2}
    scenario = steady(7, horizon="2y", lead_time="3month", discount_rate="0%", quotes=[quote])
    del scenario["defaults"]["instance"]["reserved_1y_price"]
    free = {"electricity": 0, "colocation": 0, "maintenance": "0%", "cost_of_capital": "0%"}
    scenario["defaults"]["ownership"] = {"price": 48 * 365, "life": "4y", "staff": "1/h", **free}
    answer = plan(fleetcast, scenario)
    assert bought(answer) == [(0, 7, 12), (9, 7, 48)]
    assert answer["horizon_cost"]["p50"] == approx(12 * 7 * 438 + 12 * (7 * 365 + 730))


def test_a_stated_api_takes_the_traffic_until_a_quote_is_delivered(fleetcast):
    quote = {"term": "7month", "price": "0.25/h", "lead_time": "5month"}
    api = {"input_price": 10000, "output_price": 0, "ttft": "1s", "tpot": "1ms"}
    scenario = steady(4, finalists=2, discount_rate="0%", quotes=[quote], api=api)
    del scenario["defaults"]["instance"]["reserved_1y_price"]
    answer = plan(fleetcast, scenario, "plan.stress=true")
    on_api = 3.9 * 60 * 730 * 0.01
    assert answer["winner"] == "fixed 4" and ", on the API." in " ".join(answer["verdict"])
    assert answer["horizon_cost"]["p50"] == approx(5 * on_api + 7 * 730, rel=0.002)
    assert answer["horizon"]["cost_of_waiting"] == approx(7 * (on_api - 730), rel=0.005)
    assert {each["kind"]: each["factor"] for each in answer["plan_again"]}["price"] == approx(730 / on_api, rel=0.005)


def test_the_gap_and_the_cost_of_waiting_agree_with_the_costs_shown(fleetcast):
    answer = plan(fleetcast, quoted_from_month_2("0.95/h", finalists=2, stress=False, discount_rate="40%"))
    winner, rival = answer["finalists"]
    assert winner["horizon_cost"]["p50"] == approx(4 * 730 * (2 + 34 * 0.7))
    assert rival["remark"] == f"costs {36 * 0.95 / (2 + 34 * 0.7) - 1:.0%} more over the horizon"
    assert answer["horizon"]["cost_of_waiting"] == approx(4 * 730 * (36 * 0.95 - 2 - 34 * 0.7))  # on the rival


def test_a_rivals_price_must_fall_by_more_where_a_held_fee_cannot(fleetcast):
    """Both pay 2 an hour for a third instance. Their own four nodes cost 4 and 5 an hour."""
    scenario = quoted_from_month_2("1.25/h", finalists=2, quotes=[], horizon="1y", longest_term=0)
    scenario["plan"]["held"] = [{"instance": "aws/g6.xlarge", "count": 2, "price": "1/h", "ends": "1y"}]
    (price,) = [each for each in plan(fleetcast, scenario)["plan_again"] if each["kind"] == "price"]
    assert price["text"] == "lab/two gets 20% cheaper"


@pytest.mark.parametrize("ends", ["1y", "2y"])
def test_a_rivals_price_need_not_fall_for_a_savings_plans_sake(fleetcast, ends):
    """The plan takes the same sum off both bills, which are 4 and 5 an hour at list prices."""
    scenario = quoted_from_month_2("1.25/h", finalists=2, quotes=[], horizon="1y", longest_term=0)
    scenario["plan"]["held"] = [{"kind": "savings-plan", "provider": "lab", "spend": "1.5/h", "discount": "50%",
                                 "ends": ends}]
    (price,) = [each for each in plan(fleetcast, scenario)["plan_again"] if each["kind"] == "price"]
    assert price["factor"] == approx(0.8)


def test_a_stricter_target_pays_the_quote_for_every_node(fleetcast):
    quote = {"term": "1y", "price": "0.5/h", "lead_time": "3month"}
    unused = {"instance": "aws/g6.xlarge", "count": 2, "price": "1/h", "ends": "6month"}
    limits = {"policies": "fixed", "finalists": 1, "stress": False, "quotes": [quote], "held": [unused]}
    scenario = servers("1/s", "3s", "2h", plan=limits)
    scenario["workloads"]["main"]["sla"]["target"] = "90%"
    stricter = {each["target"]: each["cheapest"] for each in plan(fleetcast, scenario)["other_targets"]}[0.999]
    assert (stricter["name"], stricter["monthly_cost"]) == ("fixed 3", approx(3 * 365))


def test_a_change_that_is_safer_for_free_is_kept(fleetcast):
    """Three replicas are needed with any router. Their caches hold all the prefixes only if each keeps to its own."""
    limits = {"policies": "fixed", "finalists": 1, "stress": False, "kv_tiers": []}
    scenario = servers("1.5/s", "4s", "3h", plan=limits)
    scenario["workloads"]["main"]["shared_prefix"] = {"tokens": 1024, "variants": 6}
    scenario["defaults"]["engine"] |= {"kv_cache_tokens": 4200, "max_num_batched_tokens": 2048,
                                       "step_time": {"base": "1s", "per_token": "0.82ms", "per_context_token": 0}}
    answer = plan(fleetcast, scenario)
    assert answer["winner"].startswith("fixed 3, affinity") and "more than the files to deploy" in answer["verdict"][-1]


def test_longer_prompts_reach_a_limit_that_todays_are_far_from(fleetcast):
    """A prompt takes 1 s of the 1.42 allowed. Until it has grown by a third, the nearer limit is that on TPOT."""
    scenario = servers("2/s", "1.42s", "12h", plan={"policies": "fixed", "finalists": 1})
    scenario["workloads"]["main"] |= {"input_tokens": 1000, "output_tokens": 2}
    scenario["workloads"]["main"]["sla"]["tpot"] = "11.5ms"
    scenario["defaults"]["scaling"] = {"min": 24}
    scenario["defaults"]["engine"]["step_time"] = {"base": "10ms", "per_token": "0.99ms", "per_context_token": 0}
    answer = plan(fleetcast, scenario)
    triggers = {each["kind"]: each["factor"] for each in answer["plan_again"]}
    assert triggers["lengths"] == approx(1.45, abs=0.051)


def test_a_fleet_that_can_no_longer_scale_to_zero_is_costed_as_a_fixed_one(fleetcast):
    """Each morning's first request waits for a cold start. That is one in 72, and with half the traffic one in 36."""
    scenario = servers(duration="7d", plan={"policies": ["fixed", "scale-to-zero"], "growth": "-8%/month"})
    scenario["workloads"]["main"]["arrivals"] = {"process": "even", "rate": "3/h", "daily": [0] * 12 + [2] * 12}
    scenario["workloads"]["main"]["sla"]["target"] = "98%"
    answer = plan(fleetcast, scenario)
    halved = stress(answer, "traffic halved")
    assert answer["winner"].startswith("scale-to-zero")
    assert (halved["resized_to"], halved["resized_monthly_cost"]) == ("fixed 1", approx(730, rel=0.01))
    assert answer["horizon"]["sizes"][0]["name"] == "fixed 1"


def test_the_api_is_overtaken_at_the_price_that_is_signed_today(fleetcast):
    """One node costs 365 a month on its quote, and twice that when the quote has run out."""
    api = {"input_price": 50000, "output_price": 50000, "ttft": "1s", "tpot": "1ms"}
    scenario = steady(4, stress=True, finalists=2, quotes=[{"term": "6month", "price": "0.5/h"}], api=api)
    del scenario["defaults"]["instance"]["reserved_1y_price"]
    (crossing,) = [each for each in plan(fleetcast, scenario)["break_evens"] if each["kind"] == "api"]
    assert crossing["value"] == approx(365 / (3.9 * 60 * 730 * 0.1), rel=0.02)


def test_a_quote_that_is_not_worth_signing_is_said_to_be_so(fleetcast):
    scenario = quoted_from_month_2("1/h", finalists=2, stress=False)
    scenario["plan"]["quotes"].append({"instance": "lab/two", "term": "1y", "price": "0.9/h", "min": 40})
    remarks = {each["instance"]: each["remark"] for each in plan(fleetcast, scenario)["considered"]}
    assert remarks["lab/two"].endswith("better rented than taken on its quote")


def tight_and_roomy(**prices):
    """lab/one needs a second node if its steps are at their slowest. lab/two has speed to spare."""
    scenario = quotes(**prices)
    accelerators = scenario["catalog"]["accelerators"]
    accelerators["two"] = accelerators["one"] | {"memory_bandwidth": "3GB/s"}
    scenario["plan"] |= {"policies": "fixed", "api": False}
    scenario |= {"uncertainty": "none", "duration": "7d"}
    scenario["workloads"]["chat"] |= {"scale": 1, "arrivals": {"process": "even", "rate": "1.1/h"}}
    return scenario


def test_one_node_more_or_less_does_not_make_the_runner_up_the_likelier(fleetcast):
    answer = plan(fleetcast, tight_and_roomy(one="1/h", two="1.02/h"))
    assert answer["winner"] == "lab/one, fixed 1" and 0.25 < answer["finalists"][1]["chance_cheaper"] <= 0.5


def test_a_dearer_node_that_can_only_double_has_no_chance_of_being_cheaper(fleetcast):
    answer = plan(fleetcast, tight_and_roomy(one="1.3/h", two="1/h"))
    assert answer["winner"] == "lab/two, fixed 1" and answer["finalists"][1]["chance_cheaper"] == 0


def test_a_doubled_log_does_not_have_doubled_spikes(fleetcast):
    """Each hour has 2,000 requests at once. A copy comes up to ten minutes earlier, and so seldom meets them."""
    log = "timestamp,input_tokens,output_tokens\n" + "".join(
        f"{3600 * hour + 1800 + i / 200},1,1\n" for hour in range(24) for i in range(2000))
    scenario = servers(duration="1d", plan={"policies": "fixed", "finalists": 1})
    scenario["defaults"]["engine"]["step_time"]["base"] = "500ms"
    scenario["workloads"]["main"] = {"trace": str(fleetcast.write("log.csv", log)), "sla": {"ttft": "55s"}}
    answer = plan(fleetcast, scenario)
    assert 1 <= stress(answer, "traffic doubled")["resized_monthly_cost"] / answer["finalists"][0]["monthly_cost"] < 1.5


def test_each_workload_grows_at_its_own_rate(fleetcast):
    """A year at 30% a month makes 0.2 requests a second into 4.66, beside 8 that stay."""
    scenario = servers("8/s", "3s", "1h", plan={"policies": "fixed", "finalists": 1})
    main = scenario["workloads"]["main"]
    scenario["workloads"]["new"] = main | {"arrivals": {"rate": "0.2/s", "growth": "30%/month"}}
    assert stress(plan(fleetcast, scenario), "traffic after 1y of growth")["resized_to"] in ("fixed 14", "fixed 15")


def test_other_targets_are_not_priced_under_one_name_where_they_differ(fleetcast):
    scenario = servers("1/s", "3s", "1h", plan={"policies": "fixed", "finalists": 1, "stress": False})
    scenario["workloads"]["bulk"] = scenario["workloads"]["main"] | {"sla": {"ttft": "3s", "target": "90%"}}
    assert plan(fleetcast, scenario)["other_targets"] == []


def test_penalties_do_not_get_cheaper_with_the_rivals_nodes(fleetcast):
    instances = {"lab/one": {"gpus": 1, "price": "1/h"}, "lab/two": {"gpus": 1, "price": "1.2/h"}}
    strategies = {name: {"instance": name, "scaling": {"policy": "fixed", "replicas": 2}} for name in instances}
    scenario = servers("1/s", "1.5s", "6h", catalog={"instances": instances}, strategies=strategies)
    del scenario["defaults"]["instance"]
    scenario["workloads"]["main"]["sla"] |= {"target": "70%", "penalty": 0.01}
    triggers = {each["kind"]: each["factor"] for each in plan(fleetcast, scenario)["plan_again"]}
    assert triggers["price"] == approx(1 / 1.2, rel=0.005)


def test_a_looser_target_does_not_buy_an_autoscaler_that_overshoots(fleetcast):
    scenario = servers("100/s", duration="1d", plan={"policies": "autoscaled", "finalists": 1, "stress": False})
    scenario["workloads"]["main"]["arrivals"]["daily"] = [0.3, 0.3, 0.5, 1, 3, 1, 0.6, 0.3]
    strict, loose = (plan(fleetcast, scenario, f"workloads.main.sla.target={target}")["finalists"][0]["monthly_cost"]
                     for target in ("99%", "90%"))
    assert loose < 1.03 * strict


def test_a_schedule_becomes_flat_when_one_node_is_enough(fleetcast):
    scenario = steady(2, policies="schedule", stress=True, longest_term=0)
    scenario["workloads"]["main"]["arrivals"]["cycles"] = [{"period": "1d", "factors": [1, 0.4]}]
    answer = plan(fleetcast, scenario)
    assert answer["finalists"][0]["monthly_cost"] == approx(1.5 * 730, rel=0.01)
    assert stress(answer, "traffic halved")["resized_monthly_cost"] == approx(730, rel=0.01)


def test_the_month_in_which_growth_passes_the_budget_is_told(fleetcast):
    # Months 1 and 2 have 1.15 and 1.27 times today's traffic, which needs 12 and 13 nodes.
    answer = plan(fleetcast, steady(10, longest_term=0, growth="10%/month", budget=f"{12.5 * 730}/month"))
    assert "pass the budget in month 2." in answer["verdict"][answer["topics"].index("Horizon")]
