"""`fleetcast import`, on series whose answers can be worked out by hand, and against servers that misbehave."""

import contextlib
import csv
import http.server
import itertools
import json
import os
import re
import socket
import threading
import time
import urllib.parse
from statistics import NormalDist

import numpy as np
import pytest
import yaml
from production import NAMESPACE, answer, date, engine_series, named, suffix
from prometheus_server import START, serving

FIRST_TOKENS = "vllm:time_to_first_token_seconds_count"
HOUR = range(0, 3601, 15)
INSTANCE = "--instance", "aws/g6e.xlarge"
TOKEN = "s3cr3t-t0ken"


@pytest.fixture(autouse=True)
def direct(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.delenv("FLEETCAST_PROMETHEUS_TOKEN", raising=False)


def samples(value, times=HOUR):
    return [(START + at, value(at) if callable(value) else value) for at in times]


def steady(rate=2, times=HOUR, number=0, **labels):
    return {engine_series(FIRST_TOKENS, number, **labels): samples(lambda at: 1e6 + rate * at, times)}


def pod(metric, number, **labels):
    return named(metric, namespace=NAMESPACE, pod=f"chat-7d9f8b6c54-{suffix(number)}", uid=number, **labels)


def imported(fleetcast, series, *options):
    report = fleetcast.json("import", fleetcast.write("answer.json", answer(series)), "-o", "out", *options)
    return report, yaml.safe_load((fleetcast.directory / "out" / "today.yaml").read_text())


def column(fleetcast, name, table="out/fleet.csv"):
    with (fleetcast.directory / table).open() as rows:
        return [float(row[name]) if row[name] else None for row in csv.DictReader(rows)]


def refusal(fleetcast, *arguments, **options):
    before = set(os.listdir(fleetcast.directory))
    process = fleetcast("import", *arguments, "-o", "out", status=2, **options)
    assert set(os.listdir(fleetcast.directory)) == before and not process.stdout
    return process.stderr


def test_a_restart_and_a_gap_lose_no_request(fleetcast):
    times = [at for at in HOUR if not 1200 < at < 1800]
    counter = samples(lambda at: 1e6 + 2 * at if at <= 600 else 2 * (at - 600), times)
    report, _ = imported(fleetcast, {engine_series(FIRST_TOKENS): counter}, *INSTANCE)
    assert column(fleetcast, "requests") == [120] * 60
    assert column(fleetcast, "ready")[21:29] == [None] * 8
    assert any("began again 1 time" in line for line in report["found"])
    assert any(line.startswith("Gaps") for line in report["assumed"])


def test_a_new_pod_counts_from_zero_and_one_that_ran_unwatched_does_not(fleetcast):
    late = range(1815, 3601, 15)
    series = steady() | {engine_series(FIRST_TOKENS, 1): samples(lambda at: at - 1800, late)} | steady(4, late, 2)
    imported(fleetcast, series, *INSTANCE)
    assert sum(column(fleetcast, "requests")) == pytest.approx(2 * 3600 + 1800 + 4 * (3600 - 1815))


def test_a_backlog_counts_when_it_arrived(fleetcast):
    """The engine gives 2 first tokens a second throughout. 3 arrive a second for ten minutes, and then 1."""
    queue = samples(lambda at: max(0, 600 - abs(at - 1200)))
    imported(fleetcast, steady() | {engine_series("vllm:num_requests_waiting"): queue}, *INSTANCE)
    assert column(fleetcast, "requests") == [120] * 10 + [180] * 10 + [60] * 10 + [120] * 30


@pytest.mark.parametrize("spread, process", [(0, "poisson"), (0.1, "clustered")])
def test_the_curve_leaves_luck_to_the_process_and_keeps_a_surge(fleetcast, spread, process):
    """10 requests a second with a factor for each quarter of a minute, and 30 a second for three minutes."""
    random, quarters = np.random.default_rng(1), np.arange(4 * 720)
    rates = np.where((quarters >= 1200) & (quarters < 1212), 30, 10) * random.normal(1, spread, len(quarters))
    times = START + 7.5 + 15 * np.arange(-1, len(quarters))
    counter = zip(times, 1e6 + np.cumsum([0, *random.poisson(15 * rates)]))
    _, scenario = imported(fleetcast, {engine_series(FIRST_TOKENS): counter}, *INSTANCE)
    seen, curve = (np.array(column(fleetcast, "requests", f"out/{name}.csv")) for name in ("fleet", "traffic"))
    assert scenario["workloads"]["production"]["arrivals"]["process"] == process
    assert curve.sum() == pytest.approx(seen.sum()) and curve[300:303] == pytest.approx(seen[300:303], rel=0.02)
    assert curve[350:].var() < 0.35 * seen[350:].var()


@pytest.mark.parametrize("phase", [0, 10, 30])
def test_poisson_arrivals_are_found_wherever_in_the_minute_they_are_scraped(fleetcast, phase):
    times = START + phase + 60 * np.arange(-1, 720)
    counter = zip(times, 1e6 + np.cumsum(np.random.default_rng(1).poisson(600, len(times))))
    _, scenario = imported(fleetcast, {engine_series(FIRST_TOKENS): counter}, *INSTANCE)
    curve = np.array(column(fleetcast, "requests", "out/traffic.csv"))
    assert scenario["workloads"]["production"]["arrivals"]["process"] == "poisson" and curve[5:-5].var() < 0.35 * 600


def test_time_before_the_first_sample_is_not_taken_for_silence(fleetcast):
    report, _ = imported(fleetcast, steady(), "--from", date(START - 7200), "--to", date(START + 7200), *INSTANCE)
    assert (report["from"], report["to"]) == (date(START), date(START + 3600))


def test_what_is_missing_is_named_and_the_scenario_runs(fleetcast):
    report, scenario = imported(fleetcast, steady(), *INSTANCE)
    topics = {line.partition(":")[0] for line in report["assumed"]}
    assert topics >= {"Prompts", "Answers", "Cache", "SLA", "Cold start", "Autoscaler", "Router", "Step times", "Price"}
    assert scenario["strategies"]["today"]["scaling"] == {"policy": "fixed", "replicas": 1}
    assert all(line in (fleetcast.directory / "out/today.yaml").read_text() for line in report["assumed"])
    assert fleetcast.json("run", "out/today.yaml")["strategies"][0]["requests"] == pytest.approx(7200, rel=0.05)


def test_sglangs_counters_give_lengths_and_cache_hits(fleetcast):
    rates = {"time_to_first_token_seconds_count": 1, "num_requests_total": 1, "prompt_tokens_total": 1600,
             "generation_tokens_total": 100, "cached_tokens_total": 640}
    series = {engine_series(f"sglang:{name}"): samples(lambda at: rate * (5000 + at)) for name, rate in rates.items()}
    series[engine_series("sglang:max_total_num_tokens")] = samples(150_000)
    _, scenario = imported(fleetcast, series, *INSTANCE, "--ttft", "3s")
    workload, engine = scenario["workloads"]["production"], scenario["strategies"]["today"]["engine"]
    assert (workload["shared_prefix"]["tokens"], workload["input_tokens"]["mean"]) == (640, 960)
    assert (workload["output_tokens"]["mean"], workload["sla"]["ttft"]) == (100, "3s")
    assert (engine["name"], engine["kv_cache_tokens"]) == ("sglang", 150_000)
    figures = fleetcast.json("verify", "out/today.yaml")["figures"]
    (hits,) = (each for each in figures if each["name"] == "cache_hit_rate")
    assert hits["observed"] == pytest.approx(0.4) and hits["simulated"] == pytest.approx(0.4, abs=0.02)


def test_a_fitted_autoscaler_keeps_as_many_replicas_as_were_seen(fleetcast):
    """A replica for each request a second, where one minute's count strays by a tenth."""
    def replicas(at):
        return 2 + 2 * (at // 7200 % 2)

    day = range(0, 86401, 60)
    counter = zip((START + at for at in day), itertools.accumulate((60 * replicas(at) for at in day), initial=1e6))
    available = named("kube_deployment_status_replicas_available", namespace=NAMESPACE, deployment="chat")
    imported(fleetcast, {engine_series(FIRST_TOKENS): counter, available: samples(replicas, day)}, *INSTANCE,
             "--set", "engine.step_time={base: 5ms}")
    (hours,) = (each for each in fleetcast.json("verify", "out/today.yaml")["figures"] if each["unit"] == "h")
    assert hours["observed"] == pytest.approx(36, rel=0.001) and abs(hours["error"]) < 0.04


def cluster():
    """On a node of 4 GPUs: one pod throughout, one from minute 10 and ready at 12, and one that failed."""
    second = range(615, 3601, 15)
    return {
        pod("kube_pod_status_ready", 0, condition="true"): samples(1),
        pod("kube_pod_status_ready", 1, condition="true"): samples(lambda at: at > 720, second),
        pod("kube_pod_status_ready", 1, condition="true", instance="twin"): samples(lambda at: at > 720, second),
        pod("kube_pod_status_ready", 1, condition="false"): samples(lambda at: at <= 720, second),
        pod("kube_pod_created", 1): samples(START + 600, second),
        pod("kube_pod_status_ready", 2, condition="true"): samples(0),
        pod("kube_pod_status_phase", 2, phase="Failed"): samples(1),
        **{pod("kube_pod_info", i, node="a"): samples(1) for i in range(2)},
        **{pod("kube_pod_container_resource_requests", i, node="a", resource="nvidia_com_gpu"): samples(2)
           for i in range(2)},
        **{named("kube_node_status_capacity", node=node, resource="nvidia_com_gpu"): samples(4) for node in "ab"},
        named("kube_node_labels", node="a", label_node_kubernetes_io_instance_type="g6e.12xlarge"): samples(1),
        named("kube_pod_status_ready", namespace=NAMESPACE, pod="chat-ui-0", condition="true"): samples(1),
    }


def test_pods_and_nodes_are_counted_once(fleetcast):
    _, scenario = imported(fleetcast, steady() | cluster())
    assert column(fleetcast, "replicas") == [1] * 10 + [2] * 50
    assert sum(column(fleetcast, "ready")) == pytest.approx(60 + 48, abs=0.2)
    assert (column(fleetcast, "nodes"), column(fleetcast, "gpus")) == ([1] * 60, [4] * 60)
    assert column(fleetcast, "engine_s", "out/starts.csv") == [pytest.approx(127.5, abs=0.5)]
    assert column(fleetcast, "cached", "out/starts.csv") == [1]
    today = scenario["strategies"]["today"]
    assert (today["instance"]["name"], today["engine"]["tensor_parallel"]) == ("aws/g6e.12xlarge", 2)
    assert (scenario["plan"]["providers"], scenario["plan"]["vendors"]) == (["aws"], ["NVIDIA"])


def test_what_the_manifests_say_is_not_overridden(fleetcast):
    container = {"name": "vllm", "command": ["vllm", "serve", "m", "--tensor-parallel-size", "4"]}
    fleetcast.write("chat.yaml", {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "chat"},
                                  "spec": {"replicas": 3, "template": {"spec": {"containers": [container]}}}})
    imported(fleetcast, steady() | cluster(), "--manifest", "chat.yaml")
    assert fleetcast.json("run", "out/today.yaml")["strategies"][0]["gpu_hours"] == pytest.approx(3 * 4)
    resolved = yaml.safe_load(fleetcast("check", "out/today.yaml").stdout)["strategies"]["today"]["deployments"][0]
    assert resolved["pools"][0]["engine"]["tensor_parallel"] == 4 and resolved["router"]["policy"] == "random"


def test_candidates_keep_the_engine_version_of_the_manifest(fleetcast):
    container = {"name": "vllm", "image": "vllm/vllm-openai:v0.11.0"}
    fleetcast.write("chat.yaml", {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "chat"},
                                  "spec": {"replicas": 3, "template": {"spec": {"containers": [container]}}}})
    _, scenario = imported(fleetcast, steady() | cluster(), "--manifest", "chat.yaml")
    assert scenario["defaults"]["engine"]["version"] == "0.11.0"


def test_requests_that_were_served_fit_the_context_though_their_bucket_reaches_past_it(fleetcast):
    series = steady(0.2)
    lengths = ("prompt", 6500, {2000: 0, 5000: 0.1, 10000: 1}), ("generation", 300, {200: 0.3, 1000: 1})
    for name, mean, shares in lengths:
        rates = [("count", {}, 1), ("sum", {}, mean)]
        rates += [("bucket", {"le": bound}, share) for bound, share in (shares | {"+Inf": 1}).items()]
        for ending, labels, each in rates:
            series[engine_series(f"vllm:request_{name}_tokens_{ending}", **labels)] = samples(lambda at: each * at / 5)
    _, roomy = imported(fleetcast, series, *INSTANCE, "--set", "engine.max_model_len=32768")
    report, tight = imported(fleetcast, series, *INSTANCE, "--set", "engine.max_model_len=8192", "--force")
    # Longer requests would be refused by a fleet of any size, so candidates keep only a limit that has room.
    assert [each["defaults"]["engine"].get("max_model_len") for each in (roomy, tight)] == [32768, None]
    assert any("every request fits the engine's 8,192 tokens" in line for line in report["assumed"])
    totals = fleetcast.run(yaml.safe_load(fleetcast("check", "out/today.yaml").stdout)).summary()
    assert totals.rejected_too_long == 0
    assert totals.input_tokens / totals.completed == pytest.approx(6500, rel=0.02)


def test_nodes_that_others_use_are_not_laid_to_this_deployment(fleetcast):
    other = named("kube_pod_container_resource_requests", namespace="ml", pod="x", node="a", resource="nvidia_com_gpu")
    report, _ = imported(fleetcast, steady() | cluster() | {other: samples(1)})
    assert any("other pods use their GPUs" in line for line in report["assumed"])
    assert "gpus" not in (fleetcast.directory / "out/fleet.csv").read_text()


@pytest.mark.parametrize("other, choice", [({"deployment": "code"}, ("--deployment", "chat")),
                                           ({"job": "again"}, ("--where", "job=engines"))])
def test_two_deployments_or_one_scraped_twice_are_never_added(fleetcast, other, choice):
    series = steady() | steady(5, **other)
    assert " ".join(choice) in refusal(fleetcast, fleetcast.write("answer.json", answer(series)), *INSTANCE)
    imported(fleetcast, series, *INSTANCE, *choice)
    assert sum(column(fleetcast, "requests")) == 7200


def test_pages_may_overlap_but_not_come_out_of_turn(fleetcast):
    early, late = answer(steady(2, range(0, 2000, 15))), answer(steady(2, range(1500, 3601, 15)))
    assert "order of time" in refusal(fleetcast, fleetcast.write("a.json", late), fleetcast.write("b.json", early))
    fleetcast("import", fleetcast.write("p10.json", late), fleetcast.write("p2.json", early), "-o", "out", *INSTANCE)
    assert column(fleetcast, "requests") == [120] * 60


@pytest.mark.parametrize("text, options, cause", [
    (answer({}), INSTANCE, "found no vllm:time_to_first_token_seconds_count"),
    (answer(steady())[:-50], INSTANCE, "cut short"),
    ("\n<html>", INSTANCE, "answer.json:2: this is not an answer"),
    ('{"status": "error", "error": "too many"}', INSTANCE, "answered with an error: too many"),
    (answer(steady(0)), INSTANCE, "served no request"),
    (answer(steady(2, range(0, 600, 15))), INSTANCE, "too little"),
    (answer(steady()), (), "give --instance"),
    (answer(steady(model_name="ours")), INSTANCE, "give --model"),
    (answer(steady()), (*INSTANCE, "--set", "engine.tensor_paralel=2"), "did you mean 'tensor_parallel'"),
    (answer(steady()), ("--set", "instance=[1]"), "instance must be a mapping"),
    (answer(steady()), (*INSTANCE, "--model", "llama-3.1-70b"), "the imported scenario cannot run"),
    (answer(steady()), (*INSTANCE, "--manifest", "missing.yaml"), "missing.yaml"),
    (answer(steady()), (*INSTANCE, "--where", 'a"}=b'), "expected LABEL=VALUE"),
], ids=range(13))
def test_bad_input_gives_its_cause_and_leaves_nothing(fleetcast, text, options, cause):
    assert cause in refusal(fleetcast, fleetcast.write("answer.json", text), *options)


def test_an_earlier_import_is_kept_unless_forced(fleetcast):
    imported(fleetcast, steady(), *INSTANCE)
    edited = fleetcast.write("out/today.yaml", "mine")
    assert "--force" in refusal(fleetcast, "answer.json", *INSTANCE) and edited.read_text() == "mine"
    imported(fleetcast, steady(), *INSTANCE, "--force")
    assert edited.read_text() != "mine" and not list(edited.parent.glob(".*"))


PERIOD = "--from", date(START), "--to", date(START + 3600)


def test_a_real_server_that_takes_few_samples_at_a_time_gives_what_its_saved_answer_does(fleetcast, tmp_path):
    series = steady() | steady(3, range(900, 2700, 15), 1) | cluster()
    with serving(tmp_path, series, "--query.max-samples=400") as server:
        fleetcast("import", "--prometheus", server.url + "/", *PERIOD, "-o", "paged")
        late = "--from", date(START + 86400), "--to", date(START + 2 * 86400)
        assert "Check the dates" in refusal(fleetcast, "--prometheus", server.url, *late)
        assert "HTTP 404" in refusal(fleetcast, "--prometheus", server.url + "/wrong", *PERIOD)
    imported(fleetcast, series)
    for name in "fleet.csv", "starts.csv":
        assert (tmp_path / "paged" / name).read_text() == (tmp_path / "out" / name).read_text()


@contextlib.contextmanager
def mock(respond):
    """`respond` is given the request and its number, and gives a status and a body. Yields the URL and the requests."""
    seen = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self)
            status, body = respond(self, len(seen))
            with contextlib.suppress(ConnectionError):
                self.send_response(status)
                self.send_header("Location", "/elsewhere")
                self.end_headers()
                self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", seen
        finally:
            server.shutdown()


def test_a_token_is_sent_and_never_kept_and_a_passing_failure_is_tried_again(fleetcast, tmp_path):
    def respond(request, number):
        wanted = "count" in urllib.parse.unquote(request.path).partition("|")[0] or number <= 3
        return {1: (502, "down"), 2: (429, "slow down")}.get(number, (200, answer(steady() if wanted else {})))

    with mock(respond) as (url, seen):
        process = fleetcast("import", "--prometheus", url, *PERIOD, *INSTANCE, "-o", "out",
                            "--token-file", fleetcast.write("token", TOKEN + "\n"))
    assert {request.headers["Authorization"] for request in seen} == {f"Bearer {TOKEN}"}
    assert sum(column(fleetcast, "requests")) == 7200
    written = "".join(path.read_text() for path in (tmp_path / "out").iterdir())
    assert TOKEN not in process.stdout + process.stderr + written


@pytest.mark.parametrize("status, cause, tries", [(401, "refused the token", 1), (400, "HTTP 400: bad Bearer ***", 1),
                                                  (302, "HTTP 302", 1), (500, "HTTP 500", 3)])
def test_a_refusal_is_explained_without_the_token(fleetcast, monkeypatch, status, cause, tries):
    monkeypatch.setenv("FLEETCAST_PROMETHEUS_TOKEN", TOKEN)
    with mock(lambda *_: (status, json.dumps({"error": f"bad Bearer {TOKEN}"}))) as (url, seen):
        message = refusal(fleetcast, "--prometheus", url, *PERIOD)
    assert cause in message and TOKEN not in message and len(seen) == tries


def test_a_server_that_hangs_or_is_not_there_is_given_up(fleetcast):
    with mock(lambda *_: time.sleep(0.5) or (200, "")) as (url, _):
        assert "timed out" in refusal(fleetcast, "--prometheus", url, *PERIOD, "--timeout", "50ms")
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        message = refusal(fleetcast, "--prometheus", f"http://me:hunter2@127.0.0.1:{ours.getsockname()[1]}", *PERIOD)
    assert "cannot reach Prometheus" in message and "hunter2" not in message


@pytest.mark.parametrize("name, precision", [("Qwen/Qwen3-32B-FP8", "fp8"), ("Qwen/Qwen3-32B-AWQ", "int4")])
def test_a_quantized_checkpoint_gives_its_model_and_precision(fleetcast, name, precision):
    _, today = imported(fleetcast, steady(model_name=name), *INSTANCE)
    assert today["workloads"]["production"]["model"] == "qwen3-32b"
    assert today["strategies"]["today"]["engine"]["precision"] == precision


@pytest.mark.parametrize("prefix", [2500, 0])
def test_prompts_keep_the_tail_that_their_buckets_show(fleetcast, prefix):
    """Each has 2,500 tokens and then a lognormal number with a mean of 1,200, so 94% lie in one bucket."""
    lengths = NormalDist(np.log(1200) - 0.6 ** 2 / 2, 0.6)
    shares = {bound: lengths.cdf(np.log(bound - 2500)) if bound > 2500 else 0 for bound in (2000, 5000, 10000, 20000)}
    rates = {"request_prompt_tokens_count": 2, "request_prompt_tokens_sum": 2 * 3700,
             "prefix_cache_queries_total": 2 * 3700, "prefix_cache_hits_total": 2 * prefix}
    series = steady() | {engine_series(f"vllm:{name}"): samples(lambda at: rate * at) for name, rate in rates.items()}
    for bound, share in (shares | {"+Inf": 1}).items():
        series[engine_series("vllm:request_prompt_tokens_bucket", le=bound)] = samples(lambda at: 2 * share * at)
    workload = imported(fleetcast, series, *INSTANCE)[1]["workloads"]["production"]
    shared, values = workload.get("shared_prefix", {"tokens": 0})["tokens"], workload["input_tokens"]["values"]
    assert shared + values["p90"] <= 5000 <= shared + values["p95"] and shared + values["p99.9"] <= 10000
    if prefix:
        assert shared + values["p99"] == pytest.approx(2500 + np.exp(lengths.inv_cdf(0.99)), rel=0.02)


def test_labels_that_prometheus_renamed_are_read(fleetcast, tmp_path):
    def renamed(name):
        own = 'pod="kube-state-metrics-0",namespace="monitoring",node="elsewhere",'
        return re.sub(r"\b(pod|namespace|node)=", r"exported_\1=", name).replace("{", "{" + own)

    with serving(tmp_path, steady() | {renamed(name): values for name, values in cluster().items()}) as server:
        fleetcast("import", "--prometheus", server.url, *PERIOD, "-o", "renamed")
    imported(fleetcast, steady() | cluster())
    for name in "fleet.csv", "starts.csv":
        assert (tmp_path / "renamed" / name).read_text() == (tmp_path / "out" / name).read_text()


@pytest.mark.parametrize("label, value", [("kubernetes_azure_com_scalesetpriority", "spot"),
                                          ("eks_amazonaws_com_capacity_type", "SPOT"),
                                          ("cloud_google_com_gke_preemptible", "true")])
def test_each_clouds_label_for_spot_is_known(fleetcast, label, value):
    spot = {named("kube_node_labels", node="a", **{f"label_{label}": value}): samples(1)}
    report, scenario = imported(fleetcast, steady() | cluster() | spot)
    assert "some nodes were spot" in str(report) and scenario["plan"].get("spot", True)
