"""`plan --deploy`: the files are well formed, and say what was simulated."""

import os
import re
import shlex
import subprocess

import pytest
import yaml
from test_manifests import resolved
from test_plan import plan, servers

QUICK = {"stress": False, "finalists": 1}
ONE = {"policy": "fixed", "replicas": 1}
SMALL = {"layers": 8, "hidden_size": 1024, "attention_heads": 16, "kv_heads": 8, "intermediate_size": 4096}
SMALL |= {"name": "mine", "vocab_size": 32000, "max_context": 4096}


def chat(instance, model="llama-3.1-8b", input_tokens=1000, **strategy):
    workload = {"model": model, "arrivals": {"rate": "6/min"}, "input_tokens": input_tokens, "output_tokens": 20}
    workload["sla"] = {"ttft": "20s"}
    strategies = {"only": {"deployments": [{"name": "default", "instance": instance, "scaling": ONE, **strategy}]}}
    scenario = {"duration": "2m", "uncertainty": "none", "plan": QUICK}
    return scenario | {"workloads": {"chat": workload}, "strategies": strategies}


def deploy(fleetcast, scenario):
    settings = plan(fleetcast, scenario, flags=["--deploy", "out"])["settings"]
    for each in settings:
        assert (fleetcast.directory / "out" / each["file_name"]).read_text() == each["file_text"]
    return settings


def objects(setting):
    return {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(setting["file_text"])}


def words_given_to(program, script, directory, **variables):
    """Runs the script with a stand-in for the program."""
    stand_in = directory / program
    stand_in.write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    stand_in.chmod(0o755)
    environment = {"PATH": f"{directory}:{os.environ['PATH']}", "MODEL": "my model", **variables}
    return subprocess.check_output(["bash", "-euc", script], env=environment, text=True).splitlines()


def after(words, flag):
    return words[words.index(flag) + 1]


KEDA = {"policy": "keda", "target": 3, "min": 1, "max": 9}
KEDA["behavior"] = {"scaleDown": {"stabilizationWindowSeconds": 45}}
LIMITS = {"max_num_seqs": 12, "max_num_batched_tokens": 1024, "kv_precision": "fp8", "enforce_eager": True}
EXPERTS = {"tensor_parallel": 8, "expert_parallel": 8, "data_parallel_attention": True, "max_num_seqs": 16}
EXPERTS |= {"speculation": {"draft": "mtp", "tokens": 2}, "enable_prefix_caching": False, "gpu_memory_utilization": 0.8}


@pytest.mark.parametrize(
    "instance, model, keys",
    [
        ("aws/g6e.12xlarge", "llama-3.1-8b",
         {"engine": LIMITS | {"precision": "fp8"}, "router": "round-robin", "max_concurrency": 9, "grace_period": "2s",
          "nodes": {"consolidate_after": "40s", "budget": 2}}),
        ("aws/g6e.xlarge", "llama-3.1-8b",
         {"engine": {"version": "0.10"}, "lora": {"max_loras": 2}, "router": "power-of-two",
          "pools": [{"name": "a", "purchase": "spot", "max": 2}, {"name": "b"}]}),
        ("aws/p5.48xlarge", "deepseek-v3", {"engine": {"tensor_parallel": 8, "pipeline_parallel": 2}}),
        *(("aws/p6-b200.48xlarge", "deepseek-v3", {"engine": EXPERTS | {"name": name}})
          for name in ("vllm", "sglang", "trtllm")),
    ],
    ids=["nodes", "pools", "two-nodes", "vllm", "sglang", "trtllm"],
)
def test_the_files_read_back_give_the_same_run(fleetcast, instance, model, keys):
    scenario = chat(instance, model, scaling=KEDA, **keys) | {"duration": "20m"}
    arrivals = {"rate": "2/s", "cycles": [{"period": "10m", "amplitude": "90%", "peak": "2m"}]}
    scenario["workloads"]["chat"] |= {"arrivals": arrivals, "output_tokens": 150, "sla": {"ttft": "60s", "target": 0.5}}
    if "lora" in keys:
        scenario["workloads"]["chat"]["adapters"] = {"count": 3}
    scenario["defaults"] = {"cold_start": {"provision": "10s", "container": "5s", "weights": "5s", "warmup": "5s"}}
    scenario["defaults"]["spot"] = {"mean_lifetime": "3m"}
    deploy(fleetcast, scenario)
    expected = fleetcast.run(scenario).summary().load()
    assert expected.cold_starts > 0
    again = fleetcast.run(scenario | {"strategies": {"only": {"scaling": {"manifest": "out"}}}}).summary()
    assert [figure for figure in expected.data_vars if not again[figure].equals(expected[figure])] == []


WINDOWS = [
    {"days": "mon-fri", "from": "08:30", "to": "17:00", "replicas": 2},
    {"days": "tue", "from": "12:00", "to": "13:00", "replicas": 3},
    {"days": "sun", "from": "22:00", "to": "02:00", "replicas": 4},
]
CRONS = {
    ("30 8 * * 1,3,4,5", "0 17 * * 1,3,4,5", "2"),
    ("30 8 * * 2", "0 12 * * 2", "2"),
    ("0 12 * * 2", "0 13 * * 2", "3"),
    ("0 13 * * 2", "0 17 * * 2", "2"),
    ("0 22 * * 0", "0 2 * * 1", "4"),
}


@pytest.mark.parametrize("as_floor", [False, True])
def test_a_schedule_becomes_cron_triggers(fleetcast, as_floor):
    schedule = {"timezone": "Asia/Tokyo", "windows": WINDOWS}
    scaling = {"policy": "keda", "target": 5, "floor": schedule} if as_floor else {"policy": "schedule", **schedule}
    strategies = {"only": {"scaling": scaling | {"min": 1, "max": 8}, "nodes": {"scaler": "karpenter"}}}
    scenario = servers("2/h", "9s", "7d", strategies=strategies, plan=QUICK, interval="1h")
    (setting,) = deploy(fleetcast, scenario)
    triggers = objects(setting)["ScaledObject", "default"]["spec"]["triggers"]
    crons = [each["metadata"] for each in triggers if each["type"] == "cron"]
    assert as_floor or {(each["start"], each["end"], each["desiredReplicas"]) for each in crons} == CRONS
    expected = float(fleetcast.run(scenario).summary().cost)
    strategies["only"]["scaling"] = {"manifest": "out/default.yaml"}
    assert float(fleetcast.run(scenario).summary().cost) == pytest.approx(expected, abs=0.05)


def test_names_are_valid_and_distinct(fleetcast):
    names = ["Chat (EU): queue", "chat eu queue", "70B", "日本", "no", "x" * 60]
    scaling = {"policy": "keda", "target": 2, "min": 1}
    strategies = {"only": {"deployments": [{"name": name, "scaling": scaling} for name in names]}}
    scenario = servers("0.1/s", duration="2m", strategies=strategies, plan=QUICK)
    settings = deploy(fleetcast, scenario)
    made = [key for each in settings for key in objects(each)]
    assert len(set(made)) == 7 * len(names)
    assert all(re.fullmatch("[a-z]([-a-z0-9]{0,50}[a-z0-9])?", name) for _, name in made)
    fleetcast.run(scenario | {"strategies": {"only": {"scaling": {"manifest": "out/chat-eu-queue.yaml"}}}})


def test_a_replica_across_nodes_is_a_leader_worker_set(fleetcast):
    engine = {"tensor_parallel": 8, "pipeline_parallel": 2, "max_num_seqs": 16}
    (setting,) = deploy(fleetcast, chat("aws/p5.48xlarge", "deepseek-v3", engine=engine))
    assert setting["autoscaler"] == "kubectl scale leaderworkerset/default --replicas=1\n"
    group = objects(setting)["LeaderWorkerSet", "default"]["spec"]["leaderWorkerTemplate"]
    assert group["size"] == 2
    for rank, role in enumerate(["leaderTemplate", "workerTemplate"]):
        server, *_ = group[role]["spec"]["containers"]
        variables = {"LWS_WORKER_INDEX": str(rank), "LWS_LEADER_ADDRESS": "leader"}
        words = words_given_to("vllm", server["command"][2], fleetcast.directory, **variables)
        assert [after(words, flag) for flag in ("--nnodes", "--node-rank")] == ["2", str(rank)]
        assert ("--headless" in words) == bool(rank) and "--quantization" not in words
        assert server["resources"]["limits"] == {"nvidia.com/gpu": 8}


@pytest.mark.parametrize(
    "name, expected",
    [
        ("vllm", ["size 1 --data-parallel-size 8 --enable-expert-parallel", "seqs 16 ", 'speculative_tokens": 2']),
        ("sglang", ["--ep-size 8 --enable-dp-attention --dp-size 8", "requests 128 ", "num-steps 2 "]),
        ("trtllm", ["--ep_size 8", "enable_attention_dp: true", "--max_batch_size 16 ", "predict_layers: 2"]),
    ],
)
def test_each_engine_gets_its_own_flags(fleetcast, name, expected):
    engine = {"name": name, "tensor_parallel": 8, "expert_parallel": 8, "data_parallel_attention": True}
    engine |= {"max_num_seqs": 16, "speculation": {"draft": "mtp", "tokens": 2}}
    (setting,) = deploy(fleetcast, chat("aws/p6-b200.48xlarge", "deepseek-v3", engine=engine))
    server, *_ = objects(setting)["Deployment", "default"]["spec"]["template"]["spec"]["containers"]
    assert [each for each in expected if each not in server["command"][2]] == []
    assert subprocess.run(["bash", "-n"], input=server["command"][2], text=True, capture_output=True).stderr == ""


@pytest.mark.parametrize(
    "name, expected",
    [
        ("vllm", ["--max-loras 3 --max-cpu-loras 5 --max-lora-rank 32 --lora-modules", "--no-enable-prefix-caching"]),
        ("sglang", ["--max-loras-per-batch 3 --max-loaded-loras 5 --max-lora-rank 32", "--disable-radix-cache"]),
        ("trtllm", ["{max_loras: 3, max_cpu_loras: 5, max_lora_rank: 24}", "enable_block_reuse: false"]),
    ],
)
def test_each_engine_is_told_of_adapters_and_the_prefix_cache(fleetcast, name, expected):
    scenario = chat("aws/g6e.xlarge", engine={"name": name, "enable_prefix_caching": False}, lora={"max_loras": 3})
    scenario["workloads"]["chat"]["adapters"] = {"count": 5, "rank": 24}
    (setting,) = deploy(fleetcast, scenario)
    assert [each for each in expected if each not in setting["file_text"]] == []


def conversing(instance, model="llama-3.1-8b", capacity="500GB", **keys):
    tiers = {"host": {"capacity": capacity, "bandwidth": "80GB/s"}}
    scenario = chat(instance, model, kv_tiers=tiers, **keys)
    scenario["workloads"]["chat"]["conversation"] = {"turns": 4, "pause": "5s"}
    return scenario


def server_of(setting):
    return objects(setting)["Deployment", "default"]["spec"]["template"]["spec"]["containers"][0]


def test_affinity_and_a_host_tier_read_back_give_the_same_run(fleetcast):
    keys = {"router": {"policy": "prefix-affinity", "load_factor": 1.5}, "scaling": ONE | {"replicas": 3}}
    scenario = conversing("aws/g6e.12xlarge", capacity="60GB", **keys) | {"duration": "10m"}
    scenario["workloads"]["chat"] |= {"arrivals": {"rate": "2/s"}, "input_tokens": 3000}
    scenario["workloads"]["chat"]["conversation"]["pause"] = "60s"
    (setting,) = deploy(fleetcast, scenario)
    assert setting["relies_on"] is None and "Clients must send the header X-Session-Id" in setting["file_text"]
    expected = fleetcast.run(scenario).summary().load()
    again = fleetcast.run(scenario | {"strategies": {"only": {"scaling": {"manifest": "out"}}}}).summary()
    assert [figure for figure in expected.data_vars if not again[figure].equals(expected[figure])] == []
    del scenario["strategies"]["only"]["deployments"][0]["kv_tiers"]
    assert fleetcast.run(scenario).summary().ttft_p50 > expected.ttft_p50


FOUR = {"tensor_parallel": 4}
RANKS = {"tensor_parallel": 8, "expert_parallel": 8, "data_parallel_attention": True}


# 500 GB are 465.66 GiB. vLLM rounds each GPU's quarter up to 128 GiB, and the 80 layers of Llama up to 2 GiB each.
@pytest.mark.parametrize(
    "model, engine, capacity, flag, size, memory",
    [
        ("minimax-m2.5", FOUR, 500, "--kv-offloading-size", "465.67", "550G"),
        ("llama-3.3-70b", FOUR, 500, "--kv-offloading-size", "465.67", "688G"),
        ("minimax-m2.5", FOUR | {"name": "sglang"}, 500, "--hicache-size", "125", "500G"),
        ("deepseek-v3", RANKS, 500, "--kv-offloading-size", "58.21", "550G"),
        ("deepseek-v3", {"name": "sglang", "tensor_parallel": 8}, 150, "--hicache-size", "150", "1200G"),
    ],
    ids=["vllm", "by-layer", "sglang", "ranks", "copies"],
)
def test_a_host_tier_is_sized_in_the_engines_own_unit(fleetcast, model, engine, capacity, flag, size, memory):
    scenario = conversing("aws/p5en.48xlarge", model, f"{capacity}GB", engine=engine)
    (setting,) = deploy(fleetcast, scenario)
    server = server_of(setting)
    program = "python3" if "name" in engine else "vllm"
    words = words_given_to(program, server["command"][2], fleetcast.directory)
    assert (after(words, flag), server["resources"]["requests"]["memory"]) == (size, memory)
    assert ("--enable-hierarchical-cache" if "name" in engine else "--disable-hybrid-kv-cache-manager") in words
    assert setting["relies_on"] is None
    again = resolved(fleetcast, scenario | {"strategies": {"only": {"scaling": {"manifest": "out"}}}})
    assert again["kv_tiers"]["host"]["capacity"] == f"{capacity}GB"


@pytest.mark.parametrize(
    "model, engine, reason, has_flag",
    [
        ("deepseek-v3", {"tensor_parallel": 8}, "keeps 8 copies", True),
        ("gpt-oss-120b", FOUR, "sliding windows", False),
        ("llama-3.3-70b", FOUR | {"version": "0.10"}, "no flag is known", False),
    ],
)
def test_a_host_tier_that_the_engine_cannot_give_is_left_with_its_values(fleetcast, model, engine, reason, has_flag):
    (setting,) = deploy(fleetcast, conversing("aws/p5en.48xlarge", model, engine=engine))
    text = setting["file_text"]
    assert setting["relies_on"] == "kv_tiers.host" and reason in text and "{capacity: 500GB, bandwidth: 80GB/s" in text
    assert ("--kv-offloading-size" in text) == has_flag
    assert int(server_of(setting)["resources"].get("requests", {"memory": "0G"})["memory"][:-1]) < 2048


@pytest.mark.parametrize("instance", ["runpod/rtx-4090", "aws/g6e.xlarge"])
def test_sleep_and_overflow_are_given_with_their_values(fleetcast, instance):
    scenario = chat(instance, max_concurrency=40, max_queue=7, cold_start={"sleep": {"keep": "30m"}}, router="packing")
    api = {"name": "deepinfra/llama-3.1-8b", "ttft": "800ms", "tpot": "30ms", "max_concurrency": 25}
    scenario["strategies"]["only"]["deployments"].append({"name": "a\u2028b: [", "api": api})
    scenario["strategies"]["only"]["router"] = "overflow"
    (setting,) = deploy(fleetcast, scenario)
    expected = ["--enable-sleep-mode", "keep: 30m", "POST /sleep?level=1", "name: deepinfra/llama-3.1-8b"]
    expected += ["max_concurrency: 25", "has 40 requests and 7 wait", "#   max_queue: 7", "fewer than 40,"]
    assert [each for each in expected if each not in setting["file_text"]] == []
    assert "DEV_MODE" not in setting["vllm"] and setting["file_text"].isascii()
    if instance.startswith("aws"):  # 8.03 billion weights of two bytes
        assert server_of(setting)["resources"]["requests"] == {"memory": "17G"}


def test_commands_suit_the_hardware(fleetcast):
    assert "--dtype float16" in deploy(fleetcast, chat("aws/g4dn.xlarge", SMALL))[0]["vllm"]
    (amd,) = deploy(fleetcast, chat("runpod/mi300x"))
    assert amd["file_name"] == "default.txt" and "export VLLM_ROCM_USE_AITER=1\n" in amd["file_text"]


@pytest.mark.parametrize("prompt, context", [(1000, 12000), (14000, 14020)])
def test_the_context_leaves_the_pool_a_margin_unless_the_traffic_needs_it(fleetcast, prompt, context):
    scenario = chat("aws/g6e.xlarge", input_tokens=prompt, engine={"kv_cache_tokens": 16000})
    printed = re.search(r"--max-model-len (\d+)", deploy(fleetcast, scenario)[0]["vllm"])
    assert int(printed[1]) == pytest.approx(context, abs=16)


def test_the_benchmark_fits_its_server_and_tells_calibrate_of_it(fleetcast):
    scenario = chat("aws/g6e.xlarge", SMALL, 2500, engine={"enforce_eager": True}) | {"plan": {"finalists": 1}}
    ttft = float(fleetcast.run(scenario).summary().ttft_p50)
    scenario["workloads"]["chat"]["sla"] = {"ttft": f"{1050 * ttft:.3f}ms", "target": "70%"}
    benchmark = plan(fleetcast, scenario)["benchmark"]
    longest = int(re.search(r"for input in \d+ (\d+)", benchmark)[1])
    assert 2500 < longest and 1.2 * (longest + 20) <= 4096
    assert '--model "$CONFIG"' in benchmark and "--set engine.enforce_eager=true" in benchmark


def test_calibrate_can_read_a_replica_that_spans_nodes_and_speculates(fleetcast):
    """`knee` takes the same options for a replica, and needs no measurements."""
    engine = {"pipeline_parallel": 2, "speculation": {"draft": "eagle", "acceptance": "60%"}}
    scenario = chat({"name": "aws/g6e.xlarge", "network": "25Gbit/s"}, engine=engine) | {"plan": {"finalists": 1}}
    ttft = float(fleetcast.run(scenario).summary().ttft_p50)
    scenario["workloads"]["chat"]["sla"] = {"ttft": f"{1050 * ttft:.3f}ms", "target": "70%"}
    printed = re.search(r"fleetcast calibrate \S+(.*?) -o ", plan(fleetcast, scenario)["benchmark"], re.S)[1]
    options = shlex.split(printed.replace("\\\n", "").replace("$ACCEPTANCE", "60%"))
    assert "instance.network=25Gbit/s" in options
    assert fleetcast.json("knee", *options, "--concurrency", 1)["points"]


def test_a_serverless_provider_gets_its_own_settings(fleetcast):
    scaling = {"preset": "modal", "target": 4, "idle_timeout": "3m", "min": 1, "max": 5}
    (setting,) = deploy(fleetcast, chat("modal/l40s", scaling=scaling))
    expected = {"min_containers: 1", "max_containers: 5", "target_inputs: 4", "scaledown_window: 180"}
    assert expected | {"cpu: 3", "memory: 16384"} <= set(setting["file_text"].splitlines())


def test_a_serverless_floor_is_left_to_the_users_timer(fleetcast):
    floor = {"windows": [{"from": "09:00", "to": "10:00", "replicas": 2}]}
    scenario = chat("modal/l40s", scaling={"preset": "modal", "target": 4, "min": 1, "max": 5, "floor": floor})
    assert "a timer for its schedule" in plan(fleetcast, scenario)["verdict"][-1]


def test_runpod_is_given_the_target_as_a_count_of_requests(fleetcast):
    scaling = {"policy": "serverless", "target": 4.6, "idle_timeout": "3m", "min": 1, "max": 5}
    (setting,) = deploy(fleetcast, chat("runpod-serverless/48gb-pro", scaling=scaling))
    assert {"scalerType: REQUEST_COUNT", "scalerValue: 4"} <= set(setting["file_text"].splitlines())


def test_only_its_own_files_are_replaced(fleetcast):
    scenario = servers("0.1/s", duration="2m", strategies={"only": {"scaling": ONE}}, plan=QUICK)
    deploy(fleetcast, scenario)
    deploy(fleetcast, scenario)
    mine = fleetcast.write("out/default.yaml", "kind: Mine\n")
    plan(fleetcast, scenario, flags=["--deploy", "out"], status=2)
    assert mine.read_text() == "kind: Mine\n"
    refused = fleetcast("plan", fleetcast.scenario(scenario), "--deploy", mine, status=2)
    assert "cannot write files here" in refused.stderr
