"""The comparisons, settings and reasons that come with a plan's winner, against arithmetic and `run`."""

import random
import re

import pytest
import yaml
from pytest import approx
from rig import trace
from test_futures import CERTAIN
from test_plan import fixed, plan, servers
from test_plan_combined import overflowing
from test_plan_command import L40S, chat


def test_sustained_use_is_no_gain_of_a_commitment(fleetcast):
    # On demand all month, a node costs 0.7 of its list price.
    scenario = fixed([2], ttft="1500ms", duration="10m")
    scenario["workloads"]["main"]["arrivals"] = {"process": "even", "rate": "1.9/s"}
    committed = {"kind": "committed-use", "count": 1, "term": "1y", "price": "0.5/h"}
    scenario["strategies"]["fleet"]["commitments"] = [committed, {"kind": "sustained-use"}]
    answer = plan(fleetcast, scenario)
    assert [each["value"] for each in answer["break_evens"]] == [approx(12 * 0.5 / 0.7)]
    assert answer["always_on"]["monthly_cost"] == approx(2 * 0.7 * 730)


def test_a_missing_oracle_is_explained(fleetcast):
    answer = plan(fleetcast, overflowing(2) | {"duration": "2m"})
    assert answer["oracle"] is None
    assert any("the oracle cannot run here" in line and "cannot foresee" in line for line in answer["not_searched"])


def test_each_benchmark_has_the_lengths_of_its_own_model(fleetcast):
    scenario = chat(rate="6/min") | {"plan": {}}
    scenario["workloads"]["chat"]["sla"]["target"] = "80%"
    scenario["workloads"]["large"] = scenario["workloads"]["chat"] | {"model": "qwen3-32b", "input_tokens": 100}
    scenario["workloads"]["large"]["output_tokens"] = 8
    deployments = [
        {"name": name, "serves": [name], "instance": instance, "scaling": {"policy": "fixed", "replicas": 1}}
        for name, instance in [("chat", "runpod/l40s"), ("large", "runpod/mi300x")]
    ]
    dearer = {"deployments": deployments, "billing": {"multiplier": 1.01}}
    scenario["strategies"] = {"own": {"deployments": deployments}, "dearer": dearer}
    usual = float(fleetcast.run(scenario).summary("own").tpot_p99)
    small, large = plan(fleetcast, scenario, f"workloads.chat.sla.tpot={1.15 * usual}s")["benchmark"].split("# on ")[1:]
    assert "for input in 250 1000;" in small and "--random-output-len 30 " in small
    assert "for input in 50 200;" in large and "--random-output-len 8 " in large


BURST = {"process": "even", "rate": "7/s", "cycles": [{"period": "1h", "factors": [1] + [0] * 11}]}


@pytest.mark.parametrize("arrivals, ttft, duration", [
    (BURST, "55m", "1h"), ({"process": "closed", "clients": 7}, "10s", "5m")
])
def test_small_nodes_are_tried_for_requests_that_can_wait(fleetcast, arrivals, ttft, duration):
    # A request takes under a second, so one replica will do. With no waiting, eight for 4/h would be cheapest.
    scenario = chat(instances=["lab/big", "lab/small"], stress=False, finalists=1) | {"duration": duration}
    sizes = {"lab/big": {"gpus": 8, "price": "4/h"}, "lab/small": {"gpus": 1, "price": "1/h"}}
    scenario["catalog"] = {"instances": {name: {"accelerator": "l40s", **size} for name, size in sizes.items()}}
    scenario["defaults"] = {"engine": {"max_num_seqs": 1, "max_num_batched_tokens": 2048, "tensor_parallel": 1}}
    scenario["workloads"]["chat"] |= {"arrivals": arrivals, "sla": {"ttft": ttft}, "timeout": "1h"}
    assert plan(fleetcast, scenario)["winner"] == "lab/small, fixed 1"


def test_a_capacity_block_at_half_price_pays_back_in_half_its_term(fleetcast):
    scenario = fixed([1], rate="1/min", ttft="10s", duration="4h")
    block = {"kind": "capacity-block", "count": 1, "term": "7d", "price": "0.5/h"}
    scenario["strategies"]["fleet"] |= {"purchase": "capacity-block", "commitments": [block]}
    (found,) = plan(fleetcast, scenario)["break_evens"]
    assert found["value"] == approx(167.5 / 2 / 730) and "pays back in day 4 of 7" in found["text"]


def test_always_on_is_enlarged_when_its_lucky_size_fails(fleetcast):
    # In M/D/1 at a load of 0.3, 70% of requests do not wait: one replica passes some runs, and two are needed.
    scenario = servers("0.3/s", "1s", "10m", plan={"stress": False})
    scenario["workloads"]["main"]["sla"]["target"] = "70%"
    scenario["workloads"]["other"] = scenario["workloads"]["main"] | {"sla": {"ttft": "1m", "target": "70%"}}
    sizes = {"main": 2, "other": 1}
    both = [{"name": name, "serves": [name], "scaling": {"policy": "fixed", "replicas": sizes[name]}} for name in sizes]
    scenario["strategies"] = {"both": {"deployments": both}}
    for seed in (1, 2, 3):
        assert plan(fleetcast, scenario, f"seed={seed}")["always_on"]["monthly_cost"] == approx(3 * 730)


@pytest.mark.parametrize("space", [fixed, servers])
def test_a_batcher_that_waits_gets_the_few_replicas_that_fill_it(fleetcast, space):
    # One replica fills a batch in 0.35 s and runs it in 0.3. Three that take turns need over a second to fill one.
    scenario = space(ttft="800ms", duration="2m", plan={"stress": False})
    scenario["workloads"]["main"]["arrivals"] = {"process": "even", "rate": "20/s"}
    batching = {"policy": "static", "max_queue_delay": "5s"}
    scenario["defaults"]["engine"] = {"max_num_seqs": 8, "batching": batching, "step_time": {"base": "300ms"}}
    assert plan(fleetcast, scenario)["finalists"][0]["monthly_cost"] == approx(730)
    nearest = plan(fleetcast, scenario, "workloads.main.sla.ttft=620ms", status=3)["finalists"][0]
    assert nearest["attainment"] == approx(7 / 8, abs=0.01)


def test_what_the_printed_settings_cannot_carry_is_named(fleetcast):
    keda = {"policy": "keda", "target": 1, "min": 1, "initial_cooldown_period": "20m"}
    scenario = servers("0.2/s", "10s", "30m", strategies={"own": {"scaling": keda}}, plan={"stress": False})
    (plain,) = plan(fleetcast, scenario)["settings"]
    assert "  initialCooldownPeriod: 1200\n" in plain["autoscaler"] and plain["relies_on"] is None
    keda |= {"sync_period": "2m", "tolerance": "40%"}
    assert plan(fleetcast, scenario)["settings"][0]["relies_on"] == "scaling.sync_period, scaling.tolerance"
    spilling = plan(fleetcast, overflowing(2) | {"duration": "2m"})
    assert spilling["settings"][0]["relies_on"] == "the strategy's overflow router"


def test_spot_in_the_defaults_has_outages_too(fleetcast):
    # With no fallback, nothing is served in an outage.
    scenario = servers("6/h", "10s", "30d", plan={"policies": "fixed", "mitigations": [], "stress": False})
    scenario["defaults"] |= {"purchase": "spot", "scaling": {"max": 2}}
    scenario["defaults"]["instance"]["spot_price"] = "0.3/h"
    assumed = plan(fleetcast, scenario, status=3)["finalists"][0]
    stated = plan(fleetcast, scenario, "defaults.spot.preset=v100-calm", status=3)["finalists"][0]
    assert assumed["attainment"] == stated["attainment"] < 0.99


def test_an_eager_winner_is_compared_with_a_compiled_always_on(fleetcast):
    limits = {"policies": ["fixed", "scale-to-zero"], "mitigations": "eager", "finalists": 2}
    scenario = chat(rate="3/h", instances="runpod/l40s", **limits) | {"duration": "1d"}
    scenario["workloads"]["chat"]["sla"] = {"ttft": "9m", "target": "80%"}
    scenario["defaults"] = {"engine": {"max_num_seqs": 16, "max_num_batched_tokens": 2048}}
    answer = plan(fleetcast, scenario)
    winner, steady = answer["finalists"]
    assert winner["name"].endswith("eager") and steady["name"] == "runpod/l40s, fixed 1"
    assert answer["always_on"]["tpot_p99"] == approx(steady["tpot_p99"], rel=0.02)
    assert f"than {winner['name']}" in answer["break_evens"][0]["text"]


def test_a_savings_plan_holds_at_its_own_provider_alone(fleetcast):
    scenario = chat(rate="1/s", instances=["runpod/l40s", "aws/g6e.xlarge"], stress=False, policies=["fixed"])
    scenario["plan"] |= {"longest_term": "1y", "savings_plan": {"discount": "30%", "provider": "aws"}}
    scenario["defaults"] = {"engine": {"max_num_seqs": 16, "max_num_batched_tokens": 2048}}
    assert plan(fleetcast, scenario)["finalists"][0]["monthly_cost"] == approx(L40S * 730)
    offered = plan(fleetcast, scenario, "plan.savings_plan.provider=runpod")
    assert offered["finalists"][0]["monthly_cost"] == approx(0.7 * L40S * 730)
    for setting, cause in ("savings_plan.provider=asw", "asw"), ("providers=runpod", "leaves out"):
        assert cause in fleetcast("plan", fleetcast.scenario(scenario), "--set", f"plan.{setting}", status=2).stderr


def test_the_limits_that_shape_an_answer_are_named(fleetcast):
    scenario = chat(rate="1/s", instances=["runpod/l40s", "aws/g6e.xlarge"], stress=False, budget="600/month")
    scenario["plan"] |= {"longest_term": "1y", "savings_plan": {"discount": "30%"}}
    scenario["defaults"] = {"engine": {"max_num_seqs": 16, "max_num_batched_tokens": 2048}}
    answer = plan(fleetcast, scenario)
    assert answer["finalists"][0]["monthly_cost"] == approx(0.7 * L40S * 730)
    assert any("savings plan is taken to hold at every provider" in line for line in answer["verdict"])
    assert answer["finalists"][1]["remark"].endswith("and is over the budget")

    capped = plan(fleetcast, servers(duration="5m"), "defaults.scaling.max=2", status=3)
    assert "defaults.scaling.max, which is 2" in capped["verdict"][-1]
    stuck = plan(fleetcast, servers(plan={"policies": "scale-to-zero"}), "defaults.scaling.min=1", status=3)
    assert "`min` and `max` of defaults.scaling" in stuck["verdict"][0]


def test_spot_that_was_dropped_on_few_seeds_is_counted(fleetcast):
    spot = {"purchase": "spot", "spot": {"outages": {"every": "1h", "lasting": "1h"}}}
    scenario = servers("1/min", "10s", "12h", plan={"stress": False}, strategies={"plain": {}, "spot": spot})
    scenario["defaults"] |= {"scaling": {"policy": "fixed", "replicas": 1}}
    scenario["defaults"]["instance"]["spot_price"] = "0.3/h"
    assert any("More runs of 1 of the spot designs" in line for line in plan(fleetcast, scenario)["not_searched"])


def test_a_schedule_that_never_changes_still_sets_its_replicas(fleetcast):
    always = {"scaling": {"policy": "schedule", "windows": [{"replicas": 6}]}}
    answer = plan(fleetcast, servers(duration="5m", strategies={"always": always}, plan={"stress": False}))
    assert answer["settings"][0]["autoscaler"].endswith("kubectl scale deployment/default --replicas=6\n")


def office_with_strays(target):
    """Eight hours a day have a request every 20 s, and the rest one an hour: 1.1% of them."""
    scenario = servers(duration="7d", plan={"policies": ["fixed", "schedule"], "stress": False, "finalists": 1})
    cycle = {"period": "1d", "factors": [1, 180, 1]}
    scenario["workloads"]["main"]["arrivals"] = {"process": "even", "rate": "1/h", "cycles": [cycle]}
    scenario["workloads"]["main"]["sla"]["target"] = target
    return scenario


def test_a_schedule_closes_for_stray_requests_only_where_the_target_allows(fleetcast):
    answer = plan(fleetcast, office_with_strays("95%"))
    assert answer["finalists"][0]["monthly_cost"] == approx(730 / 3, rel=0.01)
    assert answer["risks"][0].startswith("Closed hours")
    assert plan(fleetcast, office_with_strays("99%"))["finalists"][0]["monthly_cost"] == approx(730)


def test_a_stricter_target_is_priced_with_the_nights_open(fleetcast):
    answer = plan(fleetcast, office_with_strays("95%"))
    stricter = {round(each["target"], 4): each["cheapest"] for each in answer["other_targets"]}[0.995]
    assert stricter["monthly_cost"] == approx(730)


def test_a_stricter_target_keeps_only_the_hours_open_that_it_needs(fleetcast):
    """Of 801 requests a day, 16 come in the evening and one at night. A target of 99.5% can forgo only that one."""
    scenario = office_with_strays("95%")
    cycle = {"period": "24h", "factors": [0.125, 98, 2]}
    scenario["workloads"]["main"]["arrivals"] = {"process": "even", "rate": "1/h", "cycles": [cycle]}
    answer = plan(fleetcast, scenario)
    stricter = {round(each["target"], 4): each["cheapest"] for each in answer["other_targets"]}[0.995]
    assert answer["finalists"][0]["monthly_cost"] == approx(730 / 3, rel=0.01)
    assert stricter["monthly_cost"] == approx(2 * 730 / 3, rel=0.01)


def test_a_serverless_provider_is_given_its_own_autoscaler(fleetcast):
    scenario = chat(instances=["modal/l40s"], policies="autoscaled", stress=False, finalists=1)
    answer = plan(fleetcast, scenario | {"duration": "2m"}, flags=["--deploy", "out"])
    assert "serverless target" in answer["winner"] and "an autoscaler" not in answer["verdict"][-1]
    assert {"min_containers: 1", "scaledown_window: 900"} <= set(answer["settings"][0]["file_text"].splitlines())


def test_a_logs_spikes_grow_with_its_traffic(fleetcast):
    # Each day's spike is 3 requests a second for a minute, at another hour. Twice that needs six replicas.
    spikes = [day * 86400 + (3 + 4 * day) * 3600 + i / 3 for day in range(4) for i in range(180)]
    rows = [(at, 1) for at in sorted([*range(0, 4 * 86400, 60), *spikes])]
    scenario = fixed(range(1, 9), ttft="5s", duration="4d", plan={"finalists": 1})
    scenario["workloads"]["main"] = trace(fleetcast, rows, sla={"ttft": "5s"})
    (doubled,) = (each for each in plan(fleetcast, scenario)["stress"] if each["condition"] == "traffic doubled")
    assert doubled["finalists"][0]["resized_monthly_cost"] == approx(6 * 730)


def test_a_schedule_closes_under_any_target_where_an_api_takes_the_strays(fleetcast):
    scenario = office_with_strays("99.9%")
    # At a cent each the API alone costs 443 a month, and the strays 4.87.
    scenario["plan"]["api"] = {"input_price": 10000, "output_price": 0, "ttft": "1s", "tpot": "1ms"}
    assert plan(fleetcast, scenario)["finalists"][0]["monthly_cost"] == approx(730 / 3 + 4.87, rel=0.01)


def test_a_schedule_closes_while_the_api_costs_less_than_a_node(fleetcast):
    # At a cent each, the API costs 0.60 an hour by night and 1.80 by day. A node costs 1.
    scenario = office_with_strays("99%")
    scenario["workloads"]["main"]["arrivals"] |= {"rate": "1/min", "cycles": [{"period": "1d", "factors": [1, 3, 1]}]}
    scenario["plan"]["api"] = {"input_price": 10000, "output_price": 0, "ttft": "1s", "tpot": "1ms"}
    assert plan(fleetcast, scenario)["finalists"][0]["monthly_cost"] == approx(730 * (1 + 2 * 0.6) / 3, rel=0.01)


def test_a_provider_without_kubernetes_is_given_no_kubectl(fleetcast):
    scenario = chat(instances=["runpod/l40s"], policies="fixed", stress=False, finalists=1) | {"duration": "2m"}
    autoscaler = plan(fleetcast, scenario)["settings"][0]["autoscaler"]
    assert "fewest pods: 1" in autoscaler and "kubectl" not in autoscaler


def test_clumps_overflow_long_before_a_replica_is_full(fleetcast):
    # A prompt takes 0.1 s, so only four of a clump can have a first token in time. Steadily, a replica holds dozens.
    times = sorted([*range(0, 3600, 5), *[at + 2.5 for at in range(0, 3600, 300) for _ in range(30)]])
    api = {"input_price": 50, "output_price": 0, "ttft": "100ms", "tpot": "1ms"}
    scenario = servers(duration="1h", plan={"policies": "fixed", "stress": False, "finalists": 1, "api": api})
    fleetcast.write("log.csv", "time,input_tokens,output_tokens\n" + "".join(f"{at},100,200\n" for at in times))
    scenario["workloads"]["main"] = {"trace": {"file": "log.csv", "spread": 0}, "sla": {"ttft": "500ms"}}
    scenario["defaults"]["engine"] = {"step_time": {"base": "10ms", "per_token": "1ms", "per_context_token": 0}}
    assert plan(fleetcast, scenario)["winner"] == "fixed 1, API beyond 4"


def test_an_autoscaler_is_tried_where_only_recorded_spikes_need_several_replicas(fleetcast):
    # A fleet that is always ready for 20 minutes a day of 3.5 requests a second has four replicas.
    rates = [3.5 if step % 144 - 18 * (1 + step // 144) in (0, 1) else 0.02 for step in range(7 * 144)]
    fleetcast.write("rate.csv", "time,load\n" + "".join(f"{600 * step},{rate}\n" for step, rate in enumerate(rates)))
    limits = {"finalists": 1, "stress": False, "policies": ["fixed", "autoscaled"]}
    scenario = servers(ttft="2m", duration="7d", uncertainty="auto", plan=limits)
    scenario["workloads"]["main"]["arrivals"] = {"curve": {"file": "rate.csv", "values": "per-second"}}
    assert plan(fleetcast, scenario)["finalists"][0]["monthly_cost"] < 1.5 * 730


def test_a_logs_spikes_leave_its_schedule_and_its_mean_rate_plain(fleetcast):
    """Five days have a request a minute from 9 to 17, a tenth of that otherwise, and a spike that needs two nodes."""
    usual = [at for at in range(0, 5 * 86400, 60) if 9 <= at % 86400 / 3600 < 17 or at % 600 == 0]
    spikes = [day * 86400 + (10 + 1.5 * day) * 3600 + 277 + i / 1.5 for day in range(5) for i in range(450)]
    api = {"input_price": 1, "output_price": 0, "ttft": "1s", "tpot": "1ms"}
    scenario = servers(duration="5d", uncertainty={"step_time": 0}, start="2026-03-02")
    scenario["workloads"]["main"] = trace(fleetcast, [(at, 1) for at in sorted(usual + spikes)], sla={"ttft": "30s"})
    answer = plan(fleetcast, scenario | {"plan": {"policies": "schedule", "finalists": 1, "stress": False}})
    assert answer["finalists"][0]["monthly_cost"] == approx(730 * (1 + 8 / 24), rel=0.02)
    assert any(risk.startswith("Spikes at other hours") for risk in answer["risks"])
    answer = plan(fleetcast, scenario | {"plan": {"policies": "fixed", "finalists": 1, "api": api}})
    assert f"100 times this traffic ({100 * len(usual + spikes) / 5 / 86400:.2} requests a" in str(answer["verdict"])


def test_scale_to_zero_is_tried_for_a_log_of_bursts_and_silence(fleetcast):
    """Two bursts a day keep a replica busy for five minutes each, which is 0.7% of the time."""
    chance = random.Random(1)
    bursts = [day * 86400 + chance.uniform(7, 20) * 3600 for day in range(7) for _ in range(2)]
    scenario = servers(duration="7d", uncertainty={"step_time": 0}, plan={"finalists": 1, "stress": False})
    rows = [(at, 1) for at in sorted(start + i / 10 for start in bursts for i in range(3000))]
    scenario["defaults"]["engine"]["step_time"]["base"] = "100ms"
    scenario["workloads"]["main"] = trace(fleetcast, rows, sla={"ttft": "10m"})
    assert plan(fleetcast, scenario)["finalists"][0]["monthly_cost"] < 0.05 * 730


def test_scale_to_zero_is_tried_between_requests_that_can_wait_for_a_start(fleetcast):
    """A request comes every two minutes. A start, its second of work and the shortest idle timeout take 16 s."""
    scenario = servers(ttft="1m", duration="1d", plan={"finalists": 1, "stress": False})
    scenario["workloads"]["main"]["arrivals"] = {"process": "even", "rate": "30/h"}
    scenario["defaults"]["cold_start"]["provision"] = "5s"
    assert plan(fleetcast, scenario)["finalists"][0]["monthly_cost"] == approx(730 * 16 / 120, rel=0.1)


def test_a_schedule_that_closes_still_does_at_far_more_traffic(fleetcast):
    scenario = office_with_strays("95%")
    scenario["workloads"]["main"]["arrivals"]["growth"] = "35%/month"
    scenario["defaults"]["engine"]["step_time"]["base"] = "10s"
    scenario["workloads"]["main"]["sla"]["ttft"] = "12s"
    scenario["plan"]["stress"] = True
    (grown,) = (each for each in plan(fleetcast, scenario)["stress"] if "growth" in each["condition"])
    assert grown["finalists"][0]["resized_to"].startswith("schedule 0-")


def test_a_quick_start_is_tried_on_serverless_whatever_won_elsewhere(fleetcast):
    """Office hours take a third of the week, so a replica that stays up for them costs over 300 anywhere."""
    hours = {"from": "08:00", "to": "18:00", "days": "mon-fri", "outside": "10%"}
    workload = {"model": "qwen3-32b", "arrivals": {"rate": "10/h", "business_hours": hours}, "input_tokens": 4000,
                "output_tokens": 300, "sla": {"ttft": "120s", "target": "95%"}}
    limits = {"precisions": ["fp8"], "accelerators": ["l40s"], "spot": False, "stress": False, "finalists": 1}
    answer = plan(fleetcast, {"duration": "7d", "uncertainty": "none", "workloads": {"a": workload}, "plan": limits})
    assert answer["finalists"][0]["monthly_cost"] < 200


def test_a_day_with_two_peaks_still_closes_for_the_night(fleetcast):
    """One replica is enough at any hour, and there are requests in twelve of them."""
    scenario = servers("60/h", "10s", "7d", uncertainty={"step_time": 0})
    scenario["workloads"]["main"]["arrivals"]["daily"] = [0] * 7 + [1, 8, 22, 13, 9, 4, 19, 14, 9, 7, 3, 1] + [0] * 5
    scenario["plan"] = {"policies": "schedule", "finalists": 1, "stress": False}
    assert plan(fleetcast, scenario)["finalists"][0]["monthly_cost"] < 730 * 16 / 24


def test_it_says_where_spot_has_no_price(fleetcast):
    scenario = servers(duration="5m", plan={"policies": "fixed", "stress": False})
    assert any("no lower `spot_price`" in line for line in plan(fleetcast, scenario)["not_searched"])
    assert "`spot_price`" not in str(plan(fleetcast, scenario, "plan.spot=false")["not_searched"])


def working_day(rate, **top):
    """At its peak there is 2.6 times the mean rate."""
    scenario = servers(rate, "3s", "1d", **top)
    scenario["workloads"]["main"]["arrivals"]["daily"] = [1] * 8 + [3, 6] + [10] * 6 + [6, 3] + [1] * 6
    return scenario


def test_always_on_is_not_enlarged_by_a_few_unlucky_futures(fleetcast):
    """With this seed, the futures that size it are hard ones. The share of fresh ones that it holds in decides."""
    scenario = working_day("0.36/s", uncertainty={"step_time": 0.2}, seed=2, plan={"stress": False, "finalists": 1})
    always_on = plan(fleetcast, scenario, "plan.policies=schedule")["always_on"]
    assert always_on["monthly_cost"] == approx(9 * 730) and always_on["holds"] >= 0.9
    scenario["strategies"] = {"eight": {"scaling": {"policy": "fixed", "replicas": 8}}}
    assert plan(fleetcast, scenario, status=3)["finalists"][0]["holds"] < 0.9


def test_the_base_under_spot_need_only_carry_the_peak(fleetcast):
    """The peak keeps 2.6 replicas busy, so three on demand serve it through an outage."""
    scenario = working_day("1/s", plan={"policies": "autoscaled", "stress": False, "finalists": 2})
    scenario["workloads"]["main"]["sla"]["target"] = "90%"
    scenario["defaults"]["instance"]["spot_price"] = "0.3/h"
    scenario["defaults"]["spot"] = {"outages": {"every": "2h", "lasting": "10m"}}
    scenario["defaults"]["cold_start"]["provision"] = "5m"
    assert plan(fleetcast, scenario)["winner"].endswith("spot over 3")


def with_a_weekly_class(fleetcast, starts):
    """Two weeks of a request every ten minutes, and for half an hour from each start one every 10 s, of 25 s each."""
    rows = [(at, 1) for at in range(0, 14 * 86400, 600)] + [(14 * 86400 - 1, 1)]
    rows += [(start + 10 * i, 1) for start in starts for i in range(180)]
    scenario = servers(duration="7d", uncertainty=CERTAIN, plan={"finalists": 1, "stress": False})
    scenario["defaults"]["engine"]["step_time"]["base"] = "25s"
    scenario["defaults"]["cold_start"]["provision"] = "10m"
    scenario["workloads"]["main"] = trace(fleetcast, sorted(rows), sla={"ttft": "60s", "target": "98%"})
    return scenario


def test_a_schedule_provides_for_a_spike_that_comes_at_the_same_time_each_week(fleetcast):
    answer = plan(fleetcast, with_a_weekly_class(fleetcast, [33 * 3600, (33 + 168) * 3600]))
    assert answer["winner"].startswith("schedule 1-") and answer["finalists"][0]["monthly_cost"] < 1.05 * 730
    looser = {round(each["target"], 4): each["cheapest"] for each in answer["other_targets"]}[0.8]
    assert looser["monthly_cost"] <= 730.01


def test_a_schedule_does_not_trace_spikes_that_came_at_different_times(fleetcast):
    """They stay in the futures, though the scenario states its own spread of surges."""
    scenario = with_a_weekly_class(fleetcast, [33 * 3600, (63 + 168) * 3600])
    assert plan(fleetcast, scenario)["finalists"][0]["monthly_cost"] > 1.5 * 730


def test_replicas_run_on_every_node_that_is_signed_for(fleetcast):
    """The peak needs more than the four nodes, and the night fewer."""
    quote = {"term": "1y", "price": "0.1/h", "min": 4, "max": 4}
    scenario = working_day("1.5/s", plan={"policies": "autoscaled", "finalists": 1, "stress": False, "quotes": [quote]})
    answer = plan(fleetcast, scenario, flags=["-o", "winner.yaml"])
    (strategy,) = yaml.safe_load((fleetcast.directory / "winner.yaml").read_text())["strategies"].values()
    assert strategy["deployments"][0]["scaling"]["min"] == 4 == answer["purchases"][0]["count"]
    ran = fleetcast.json("run", "winner.yaml")["strategies"][0]
    assert ran["monthly_cost"] == approx(answer["finalists"][0]["monthly_cost"], rel=0.03)


def test_a_floor_on_held_nodes_is_to_be_lowered_when_they_end(fleetcast):
    held = [{"count": 4, "price": "0.1/h", "ends": "5month"}]
    scenario = working_day("1.5/s", plan={"policies": "autoscaled", "finalists": 1, "stress": False, "held": held})
    answer = plan(fleetcast, scenario)
    assert " over 4" in answer["winner"] and "In month 5, lower its floor" in str(answer["verdict"])


def test_replicas_that_only_fill_held_nodes_earn_no_discount(fleetcast):
    held = [{"count": 20, "price": "0.9/h", "ends": "5month"}]
    scenario = working_day("1.5/s", plan={"policies": "autoscaled", "finalists": 1, "stress": False, "held": held})
    assert "pays for commitments that today's traffic does not use" in str(plan(fleetcast, scenario)["verdict"])


def test_a_schedule_stands_ready_in_the_hours_of_spikes_and_not_at_night(fleetcast):
    """Spikes begin between 10:00 and 13:00 on weekdays and need three replicas. Two more for six hours of those
    days are 0.36 on average."""
    dice = random.Random(1)
    starts = [86400 * day + dice.uniform(10, 13) * 3600 for day in range(14) if day % 7 < 5]
    winner = plan(fleetcast, with_a_weekly_class(fleetcast, starts))["finalists"][0]
    assert winner["name"].startswith("schedule 1-3") and winner["monthly_cost"] < 1.36 * 730


def test_the_hours_of_late_spikes_run_into_the_next_day_and_not_the_last(fleetcast):
    """Spikes begin from 21:00 to 23:30 on some weekdays, so the night of Friday may have one, but not Sunday's."""
    starts = [86400 * day + 3600 * hour for day, hour in ((1, 21), (4, 23.5), (7, 22), (10, 22.5))]
    plan(fleetcast, with_a_weekly_class(fleetcast, starts), flags=["-o", "winner.yaml"])
    (strategy,) = yaml.safe_load((fleetcast.directory / "winner.yaml").read_text())["strategies"].values()
    windows = strategy["deployments"][0]["scaling"]["windows"]
    assert {window["days"] for window in windows if window["from"] == "00:00"} == {"tue-sat"}


def test_a_fixed_runner_up_may_scale_like_the_winner_once_it_must_grow(fleetcast):
    """With nothing signed, both are then the same fleet."""
    scenario = working_day("2/s", plan={"policies": ["fixed", "schedule"], "finalists": 2})
    scenario["workloads"]["main"]["arrivals"]["process"] = "even"
    answer = plan(fleetcast, scenario)
    (doubled,) = (each["finalists"] for each in answer["stress"] if each["condition"] == "traffic doubled")
    assert [each["name"].split()[0] for each in answer["finalists"]] == ["schedule", "fixed"]
    assert doubled[1]["resized_monthly_cost"] == approx(doubled[0]["resized_monthly_cost"], rel=0.1)


def test_sizes_that_lost_are_billed_with_the_winners_commitments(fleetcast):
    scenario = working_day("3/s", uncertainty={"step_time": 0.1}, plan={"policies": "fixed", "stress": False})
    scenario["defaults"]["instance"]["reserved_1y_price"] = "0.6/h"
    answer = plan(fleetcast, scenario)
    signed = answer["purchases"][0]["count"]
    assert len(answer["frontier"]) > 1
    for row in answer["frontier"]:
        assert row["monthly_cost"] == approx(730 * (0.6 * signed + max(int(row["name"].split()[1]) - signed, 0)))


def test_a_weekly_spike_is_scheduled_above_a_floor_for_smaller_ones(fleetcast):
    """The weekly one needs over twelve replicas for half an hour, and the others three at any time."""
    weekly = [3600 * hour + 2 * i for hour in (33, 33 + 168) for i in range(5)]
    others = [3600 * hour for hour in (5, 62, 94, 130, 178, 211, 260, 311)]
    assert plan(fleetcast, with_a_weekly_class(fleetcast, weekly + others))["finalists"][0]["monthly_cost"] < 3.3 * 730


def test_a_schedule_for_sessions_is_the_same_on_days_that_are(fleetcast):
    scenario = working_day("0.2/s", plan={"policies": "schedule", "finalists": 1, "stress": False})
    scenario["workloads"]["main"]["arrivals"]["counts"] = "sessions"
    scenario["workloads"]["main"]["conversation"] = {"turns": 5, "pause": "10s"}
    plan(fleetcast, scenario | {"duration": "7d"}, flags=["-o", "winner.yaml"])
    (strategy,) = yaml.safe_load((fleetcast.directory / "winner.yaml").read_text())["strategies"].values()
    assert {window["days"] for window in strategy["deployments"][0]["scaling"]["windows"]} == {"mon-sun"}


def test_a_fleet_of_one_node_is_not_kept_fixed_as_it_grows(fleetcast):
    """After a year the mean load keeps 27 replicas busy, and the peak 70."""
    scenario = working_day("0.02/s", plan={"finalists": 1, "policies": ["fixed", "autoscaled"]})
    scenario["workloads"]["main"]["arrivals"] |= {"process": "even", "growth": "63%/month"}
    answer = plan(fleetcast, scenario)
    (grown,) = (each["finalists"][0] for each in answer["stress"] if "growth" in each["condition"])
    assert answer["winner"] == "fixed 1" and grown["resized_to"].startswith("keda")
    assert 27 * 730 < grown["resized_monthly_cost"] < 0.8 * 70 * 730


def test_stray_spikes_are_provided_for_though_a_daily_one_is_higher(fleetcast):
    """The daily one needs 8 replicas for half an hour. The others, from 14:00 to 17:00, need 3."""
    daily = [86400 * day + 9 * 3600 + 3 * i for day in range(14) for i in range(3)]
    strays = [86400 * day + 3600 * hour for day, hour in ((1, 14), (3, 16), (5, 15), (8, 17), (10, 14.5), (12, 15.5))]
    assert plan(fleetcast, with_a_weekly_class(fleetcast, daily + strays))["finalists"][0]["monthly_cost"] < 1.9 * 730


def test_a_schedule_keeps_its_quiet_night_beside_two_peaks(fleetcast):
    day = [1] * 8 + [4, 16, 4, 4, 4, 16, 4, 4, 4, 4, 4, 4, 1, 1, 1, 1]
    limits = {"policies": "schedule", "finalists": 1, "stress": False}
    scenario = servers(duration="4d", uncertainty=CERTAIN, plan=limits)
    rows = "".join(f"{1772409600 + 3600 * hour},{0.8 * day[hour % 24]}\n" for hour in range(96))
    fleetcast.write("rate.csv", "time,load\n" + rows)
    curve = {"file": "rate.csv", "values": "per-second"}
    scenario["workloads"]["main"]["arrivals"] = {"process": "even", "curve": curve}
    plan(fleetcast, scenario, flags=["-o", "winner.yaml"])
    (strategy,) = yaml.safe_load((fleetcast.directory / "winner.yaml").read_text())["strategies"].values()
    scaling = strategy["deployments"][0]["scaling"]
    assert not any(window["from"] <= "04:00" < window["to"] or window["to"] > "22:00" for window in scaling["windows"])


def test_of_two_settings_of_an_autoscaler_the_cheaper_today_is_the_cheaper_over_the_horizon(fleetcast):
    """Either can be changed to the other on any day."""
    limits = {"policies": "autoscaled", "mitigations": [], "stress": False}
    scenario = working_day("0.7/s", uncertainty={"step_time": 0.2, "volatility": 0.25}, seed=4, plan=limits)
    scenario["defaults"]["instance"]["reserved_1y_price"] = "0.95/h"
    winner, rival = plan(fleetcast, scenario)["finalists"]
    assert winner["monthly_cost"] < 0.9 * rival["monthly_cost"]
    assert winner["horizon_cost"]["mean"] < rival["horizon_cost"]["mean"]


def test_a_serverless_target_is_the_whole_number_that_the_provider_takes(fleetcast):
    scenario = chat(rate="30/s", instances=["modal/l40s"], policies="autoscaled", finalists=1, stress=False)
    scenario["defaults"] = {"engine": {"max_num_seqs": 8}}
    plan(fleetcast, scenario)
    targets = re.findall(r"serverless target ([\d.]+)", fleetcast("export", "plan.h5", "plan").stdout)
    assert len(targets) > 2 and all(target.isdigit() for target in targets)


def test_an_autoscaler_starts_no_more_for_a_spike_than_it_could_use(fleetcast):
    """A spike needs three replicas. The sixty requests that queue during one start would call for dozens."""
    starts = [3600 * hour for hour in (5, 62, 94, 130, 178, 211, 260, 311)]
    scenario = with_a_weekly_class(fleetcast, starts)
    scenario["plan"]["policies"] = "autoscaled"
    scenario["workloads"]["main"]["sla"]["ttft"] = "10m"
    answer = plan(fleetcast, scenario, flags=["-o", "winner.yaml"])
    (strategy,) = yaml.safe_load((fleetcast.directory / "winner.yaml").read_text())["strategies"].values()
    assert strategy["deployments"][0]["scaling"]["max"] <= 12
    assert all(row["monthly_cost"] >= 730 for row in answer["frontier"])
