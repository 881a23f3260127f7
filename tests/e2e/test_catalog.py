import csv

import pytest
import yaml


def by_name(entries):
    return {entry["name"]: entry for entry in entries}


def sheet(shared, name):
    with (shared / "reference" / name).open(newline="") as file:
        return list(csv.DictReader(file))


def test_every_accelerator_of_the_reference_sheet_is_listed(fleetcast, shared):
    listed = by_name(fleetcast.json("catalog", "accelerators")["accelerators"])
    for row in sheet(shared, "accelerators.csv"):
        entry = listed[row["name"].lower()]
        assert entry["tflops"] == float(row["dense_fp16_bf16_tflops"])
        assert entry["memory_bytes_per_second"] == pytest.approx(1e9 * float(row["memory_bw_gb_s"]))


def test_every_model_has_the_parameters_of_the_reference_sheet(fleetcast, shared):
    listed = by_name(fleetcast.json("catalog", "models")["models"])
    for row in sheet(shared, "models.csv"):
        entry = listed[row["name"].lower()]
        assert entry["parameters"] == pytest.approx(1e9 * float(row["total_params_b"]), rel=2e-3)
        assert entry["active_parameters"] == pytest.approx(1e9 * float(row["active_params_b"]), rel=3e-3)


def test_prices_of_the_reference_sheets_date_agree_with_it(fleetcast, shared):
    listed = fleetcast.json("catalog", "instances")["instances"]
    listed = {(entry["name"].split("/")[1], entry["date"]): entry for entry in listed}
    rows = {(row["instance_type"].lower(), row["price_date"]): row for row in sheet(shared, "instance-prices.csv")}
    alike = [key for key in rows if key in listed and key[1] != "undated"]
    assert len(alike) > 20
    for key in alike:
        assert listed[key]["price"] == float(rows[key]["on_demand_usd_h"])
        assert listed[key]["spot_price"] in (None, float(rows[key]["spot_usd_h"] or 0))


def test_every_gpu_with_a_public_price_has_an_offer(fleetcast):
    listed = fleetcast.json("catalog")
    unpriced = {"ascend-910b", "gaudi2", "gaudi3", "mi308x", "rtx-5060-ti", "rtx-5070-ti"}
    offered = {entry["accelerator"] for entry in listed["instances"] if entry["price"]}
    assert set(by_name(listed["accelerators"])) - offered == unpriced


def test_an_offer_has_only_the_prices_at_which_it_is_sold(fleetcast):
    (entry,) = fleetcast.json("catalog", "gcp/a3-highgpu-1g")["instances"]
    assert (entry["price"], entry["reserved_1y_price"], entry["spot_price"]) == (None, None, 6.571)


@pytest.mark.parametrize("name", ["llama-3.1-8b", "deepseek-v3", "qwen3-235b-a22b", "qwen3-vl-32b-instruct"])
def test_a_config_gives_the_same_model_as_the_catalog(fleetcast, shared, name):
    config = shared / "reference" / "hf-configs" / f"{name}.json"
    assert fleetcast.json("catalog", "--model", config) == fleetcast.json("catalog", "--model", name)


def test_words_filter_by_name_accelerator_and_vendor(fleetcast):
    listed = fleetcast.json("catalog", "amd", "AZURE")
    assert list(by_name(listed["instances"])) == ["azure/standard_nd96isr_mi300x_v5"]
    assert listed["accelerators"] == []
    assert "without zonal redundancy" in fleetcast("catalog", "cloud-run/l4", "--sources").stdout


def test_an_apis_listed_prices_are_those_that_it_bills(fleetcast):
    (offer,) = fleetcast.json("catalog", "apis", "llama-3.1-8b")["apis"]
    workload = {"arrivals": {"process": "even", "rate": "1/min"}, "input_tokens": 1000, "output_tokens": 10,
                "sla": {"ttft": "1s"}}
    strategies = {"api": {"api": {"name": offer["name"], "ttft": "1ms", "tpot": "1ms"}}}
    path = fleetcast.scenario({"duration": "100m", "workloads": {"chat": workload}, "strategies": strategies})
    cost = fleetcast.json("run", path)["strategies"][0]["cost"]
    assert cost == pytest.approx(100 * (1000 * offer["input_price"] + 10 * offer["output_price"]) / 1e6)


def test_fits_show_the_smallest_replica_and_its_kv_room(fleetcast):
    fits = by_name(fleetcast.json("catalog", "--model", "llama-3.1-70b", "--precision", "fp8")["fits"])
    assert "aws/g5.xlarge" not in fits
    assert fits["aws/p5.48xlarge"]["tensor_parallel"] == 2
    assert fits["aws/p5.48xlarge"]["replica_price"] == pytest.approx(55.04 / 4)
    # 99% of 141 GiB, x 0.92, less 72.7 GB of weights and a few GB of working memory, at 327,680 bytes a token.
    room = fits["aws/p5en.48xlarge"]["kv_cache_tokens"] * 327_680
    assert 0.99 * 141 * 2**30 * 0.92 - 72.7e9 - room == pytest.approx(4e9, abs=2e9)


def test_a_large_model_fits_across_nodes(fleetcast):
    query = ("catalog", "aws/p5.48xlarge", "--model", "deepseek-v3")
    assert fleetcast.json(*query)["fits"] == []
    (fit,) = fleetcast.json(*query, "--nodes", 2)["fits"]
    assert (fit["tensor_parallel"], fit["pipeline_parallel"], fit["replica_price"]) == (8, 2, 2 * 55.04)


def test_imported_prices_reach_the_bill(fleetcast, shared):
    sample = shared / "reference" / "skypilot-vms-sample.csv"
    arguments = ("catalog", "--import", sample, "--provider", "aws", "-o", "prices.yaml")
    fleetcast(*arguments, "--region", "eu-north-1", "--date", "2026-01-05")
    assert "choose one with --region" in fleetcast(*arguments, status=2).stderr
    assert yaml.safe_load((fleetcast.directory / "prices.yaml").read_text())["version"] == 1
    results = fleetcast.run("""
duration: 1h
catalog: prices.yaml
workloads:
  chat:
    {model: qwen3-8b, arrivals: {rate: 1/min}, input_tokens: 100, output_tokens: 10, sla: {ttft: 1s}}
strategies:
  one: {instance: aws/p5.48xlarge, scaling: {policy: fixed, replicas: 1}}
""")
    assert results.summary().cost == pytest.approx(58.8928)
    assert "validated" in results.stdout
