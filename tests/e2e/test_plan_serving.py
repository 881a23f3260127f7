"""The ways of serving that `plan` searches: engines, speculation, KV tiers and separate prefill."""

import pytest
from pytest import approx
from test_plan import plan
from test_plan_command import chat


def brief(**more):
    return chat(finalists=1, stress=False, api=False, **more) | {"duration": "2m"}


def test_the_engines_that_are_allowed_are_searched(fleetcast):
    """TensorRT-LLM runs only on NVIDIA's GPUs."""
    answer = plan(fleetcast, brief(instances=["runpod/l40s", "runpod/mi300x"], engines=["trtllm", "sglang"]))
    names = {each["instance"]: each["best"]["name"] for each in answer["considered"]}
    assert names["runpod/l40s"] in ("runpod/l40s trtllm, fixed 1", "runpod/l40s sglang, fixed 1")
    assert names["runpod/mi300x"] == "runpod/mi300x sglang, fixed 1"


def test_speculation_wins_where_nothing_else_is_quick_enough(fleetcast):
    """An L40S takes over 18 ms to read 16 GB of weights, so only several tokens a step come within 15 ms each."""
    scenario = brief(rate="0.5/s", instances=["runpod/l40s"], speculation={"draft": "ngram", "acceptance": "90%"})
    scenario["workloads"]["chat"]["sla"] = {"tpot": "15ms", "target": "90%"}
    assert plan(fleetcast, scenario)["winner"] == "runpod/l40s ngram-3, fixed 1"


@pytest.mark.parametrize("limits, engine, message", [
    ({"engines": ["sglnag"]}, {}, "sglang"),
    ({"engines": ["sglang"]}, {"version": "0.20"}, "plan.engines would override defaults.engine.version"),
    ({"speculation": ["mtp"]}, {}, "no layer for multi-token prediction"),
    ({"speculation": ["eagle"]}, {}, "needs 'acceptance'"),
    ({"speculation": ["none"]}, {"speculation": "none"}, "plan.speculation would override"),
    ({"kv_tiers": ["disk"]}, {}, "expected host, or a mapping"),
    ({"split_prefill": True, "policies": ["autoscaled"]}, {}, "only in fixed fleets"),
])
def test_a_limit_that_could_do_nothing_is_refused(fleetcast, limits, engine, message):
    scenario = fleetcast.scenario(brief(**limits) | {"defaults": {"engine": engine}})
    assert message in fleetcast("plan", scenario, status=2).stderr


def returning(**limits):
    """Forty documents of 4,000 tokens, of which a replica's pool holds two. Computing one takes 4 s, and a request's
    own tokens 0.1 s."""
    workload = {"model": "llama-3.1-8b", "arrivals": {"rate": "1/s"}, "input_tokens": 90, "output_tokens": 1,
                "shared_prefix": {"tokens": 4096, "variants": 40}, "sla": {"ttft": "5s", "target": "90%"}}
    engine = {"step_time": {"base": "10ms", "per_token": "1ms", "per_context_token": 0}, "kv_cache_tokens": 9000,
              "max_model_len": 8192, "max_num_seqs": 8, "max_num_batched_tokens": 8192}
    defaults = {"instance": {"gpus": 1, "price": "1/h", "host_memory": "64GB"}, "engine": engine, "router": "random"}
    times = {"duration": "40m", "burn_in": "20m"}
    return brief(**limits) | times | {"workloads": {"chat": workload}, "defaults": defaults}


def test_host_memory_is_tried_where_prompts_return(fleetcast):
    """Half of the 64 GB holds 244,000 tokens of 128 KiB, and so all forty."""
    answer = plan(fleetcast, returning())
    assert answer["winner"] == "fixed 1, 32GB host cache"
    assert any("32 GB of KV in host memory" in line for line in answer["cautions"])
    assert plan(fleetcast, returning(kv_tiers=[]))["finalists"][0]["monthly_cost"] >= 5 * 730


def test_a_tier_that_is_offered_is_paid_for(fleetcast):
    answer = plan(fleetcast, returning(kv_tiers={"nvme": {"capacity": "1TB", "bandwidth": "5GB/s", "price": "0.5/h"}}))
    assert (answer["winner"], answer["finalists"][0]["monthly_cost"]) == ("fixed 1, 1TB nvme cache", approx(1095))


def test_prefill_is_split_off_where_prompts_hold_up_answers(fleetcast):
    """A prompt takes 0.5 s, and any answer that shares a replica with one misses its 12 ms a token. One replica
    computes all the prompts, and one other all the answers."""
    scenario = returning(split_prefill=True) | {"duration": "10m", "burn_in": "1m"}
    scenario["workloads"]["chat"] = {"model": "llama-3.1-8b", "arrivals": {"rate": "1/s"}, "input_tokens": 5000,
                                     "output_tokens": 100, "sla": {"ttft": "9s", "tpot": "12ms", "target": "90%"}}
    scenario["defaults"]["instance"]["network"] = "400Gbit/s"
    scenario["defaults"]["engine"] |= {"kv_cache_tokens": 90000}
    scenario["defaults"]["engine"]["step_time"]["per_token"] = "100us"
    answer = plan(fleetcast, scenario)
    assert (answer["winner"], answer["finalists"][0]["monthly_cost"]) == ("fixed 1 prefill + 1 decode", approx(1460))
    assert answer["always_on"]["monthly_cost"] == approx(1460)
    del scenario["plan"]["split_prefill"]
    assert plan(fleetcast, scenario)["finalists"][0]["monthly_cost"] > 2.5 * 730


def test_a_fleet_that_overflows_keeps_the_router_of_the_defaults(fleetcast):
    """One replica carries all but the bursts, which the API takes for less than a second replica would cost."""
    scenario = returning(kv_tiers=[]) | {"duration": "20m", "burn_in": "1m"}
    scenario["plan"]["api"] = {"input_price": 1, "output_price": 0, "ttft": "100ms", "tpot": "1ms"}
    scenario["workloads"]["chat"] = {"model": "llama-3.1-8b", "arrivals": {"rate": "0.7/s"}, "input_tokens": 1000,
                                     "output_tokens": 1, "sla": {"ttft": "2.1s", "target": "99%"}}
    answer = plan(fleetcast, scenario)
    assert "API beyond" in answer["winner"] and answer["settings"][0]["router"] == "random"


def test_a_replica_needs_room_for_no_longer_a_request_than_it_accepts(fleetcast):
    """At fp8, a T4 has room for about 31,500 of this model's tokens. A plan allows for twice the mean request."""
    workload = {"model": "llama-3.1-8b", "arrivals": {"rate": "1/min"}, "input_tokens": 15000, "output_tokens": 50,
                "sla": {"ttft": "200s"}}
    engine = {"precision": "fp8", "tensor_parallel": 1, "pipeline_parallel": 1}
    content = {"duration": "10m", "workloads": {"chat": workload}, "uncertainty": "none",
               "defaults": {"instance": "aws/g4dn.xlarge", "engine": engine},
               "plan": {"policies": "fixed", "stress": False, "finalists": 1}}
    shown = fleetcast("plan", fleetcast.scenario(content), status=3).stdout
    assert "taken as 30100 tokens" in " ".join(shown.split())
    engine["max_model_len"] = 16000
    assert fleetcast.json("plan", fleetcast.scenario(content))["finalists"]


def test_a_batch_limit_that_today_never_reaches_does_not_cap_growth(fleetcast):
    lengths = {"input_tokens": {"distribution": "lognormal", "mean": 600, "sigma": 0.8},
               "output_tokens": {"distribution": "lognormal", "mean": 250, "sigma": 0.7}}
    workload = {"model": "gpt-oss-120b", "arrivals": {"rate": "3000/h", "counts": "sessions"}, "shared_prefix": 5000,
                "conversation": {"turns": 10, "pause": "8s"}, "sla": {"ttft": "3s", "tpot": "50ms"}, **lengths}
    node = {"gpus": 1, "accelerator": "b200-sxm", "host_memory": "200GB", "price": "8/h"}
    scenario = {"duration": "30m", "uncertainty": "none", "workloads": {"support": workload},
                "defaults": {"instance": node, "router": "prefix-affinity", "engine": {"kv_precision": "fp8"}},
                "plan": {"policies": "fixed", "finalists": 1, "stress": False, "growth": "90%/month"}}
    scenario["plan"]["horizon"] = "3month"
    stated = plan(fleetcast, scenario, "defaults.engine.max_num_seqs=256")["horizon_cost"]["p50"]
    assert plan(fleetcast, scenario)["horizon_cost"]["p50"] < 1.1 * stated


def test_of_layouts_that_all_fill_one_node_the_one_with_most_room_is_kept(fleetcast):
    """141 GB of weights leave two 80 GB GPUs almost no KV cache, so that layout would be the dearest to grow."""
    scenario = brief(rate="0.2/s", instances=["mine/h100"], policies=["fixed"])
    scenario["workloads"]["chat"]["model"] = "llama-3.1-70b"
    scenario["catalog"] = {"instances": {"mine/h100": {"gpus": 8, "accelerator": "h100-sxm", "price": "20/h"}}}
    scenario["defaults"] = {"engine": {"max_model_len": 4096}}
    assert plan(fleetcast, scenario)["winner"].split(",")[0] in ("mine/h100 tp4", "mine/h100 tp8")


def test_a_miss_that_only_the_flow_model_played_shows_no_latency(fleetcast):
    """That model sees too little of a failing fleet's queues."""
    scenario = chat(rate="30/s", instances=["runpod/l40s"], policies=["fixed"], finalists=1, stress=False, api=False)
    answer = plan(fleetcast, scenario | {"duration": "1d"})
    rough = answer["near_misses"]
    assert rough[-1]["ttft_p99"] is None and "misses the" in rough[-1]["remark"]
    assert answer["finalists"][0]["ttft_p99"] > 0


def test_a_lone_replica_takes_up_affinity_when_it_has_to_grow(fleetcast):
    """One turn in ten opens a conversation, and misses the SLA for the 2 s that its prompt takes. On two replicas with
    no affinity, most conversations would do that twice."""
    scenario = returning(kv_tiers=[], split_prefill=False)
    scenario["plan"]["stress"] = True
    del scenario["defaults"]["router"]
    scenario["defaults"]["engine"] |= {"kv_cache_tokens": 10**6, "max_num_batched_tokens": 128}
    (name,) = scenario["workloads"]
    scenario["workloads"][name] = {
        "model": "llama-3.1-8b", "arrivals": {"rate": "0.8/s"}, "input_tokens": 10, "output_tokens": 1,
        "conversation": {"turns": 10, "pause": "20s", "first_input_tokens": 2000},
        "sla": {"ttft": "1800ms", "target": "78%"}}
    answer = plan(fleetcast, scenario)
    doubled = next(each for each in answer["stress"] if each["condition"] == "traffic doubled")["finalists"][0]
    assert answer["winner"].endswith("fixed 1") and "fixed 2, affinity" in doubled["resized_to"]
