"""The API as a plan's rival. One L40S serves this traffic, and a month has 730 hours."""

from pytest import approx
from test_plan import plan, servers
from test_plan_command import L40S, chat

REQUESTS = 4 * 730 * 3600
SPEED = {"ttft": "300ms", "tpot": "20ms"}


def small_plan(fleetcast, **limits):
    scenario = chat(instances=["runpod/l40s"], finalists=1, **limits)
    scenario["workloads"]["chat"]["arrivals"]["process"] = "even"
    answer = plan(fleetcast, scenario | {"duration": "2m"})
    return answer, next((each for each in answer["break_evens"] if each["kind"] == "api"), None)


def test_the_catalogs_offer_is_priced_and_never_chosen(fleetcast):
    answer, api = small_plan(fleetcast, stress=False)
    assert answer["winner"] == "runpod/l40s, fixed 1"
    assert round(REQUESTS * (500 * 0.03 + 30 * 0.05) / 1e6, -1) == 170
    assert "deepinfra/llama-3.1-8b alone" in api["text"] and "about 170 a month, which is less" in api["text"]
    assert any(api["text"] in line for line in answer["verdict"])


def test_the_api_can_be_left_out(fleetcast):
    assert small_plan(fleetcast, stress=False, api=False)[1] is None


def test_a_fleet_overtakes_an_api_where_their_bills_are_equal(fleetcast):
    answer, api = small_plan(fleetcast, api={"input_price": 1, "output_price": 0, **SPEED})
    assert answer["winner"] == "runpod/l40s, fixed 1"
    assert api["value"] == approx(L40S * 730 / (REQUESTS * 500 / 1e6), rel=0.01)


def test_when_an_api_wins_the_best_own_fleet_is_named(fleetcast):
    answer, api = small_plan(fleetcast, api={"input_price": 0.1, "output_price": 0, **SPEED})
    assert [each["name"] for each in answer["finalists"]] == ["the API alone", "runpod/l40s, fixed 1"]
    assert any("with no API, is runpod/l40s, fixed 1" in line for line in answer["verdict"])
    assert api["value"] == approx(L40S * 730 / (REQUESTS * 500 * 0.1 / 1e6), rel=0.01)


def test_an_api_alone_has_no_fleet_to_resize(fleetcast):
    scenario = chat(instances=["runpod/l40s"], finalists=1, stress=False, growth="5%/month",
                    api={"input_price": 0.01, "output_price": 0, **SPEED})
    answer = plan(fleetcast, scenario | {"duration": "1m"})
    horizon = answer["verdict"][answer["topics"].index("Horizon")]
    assert horizon.endswith(f"Traffic goes to {1.05 ** 11.5:.1f} times today's.")
    assert "fleet" not in " ".join(answer["horizon"]["text"])


def test_the_best_own_fleet_may_be_on_hardware_that_was_first_tried_with_overflow(fleetcast):
    scenario = chat(rate="40/s", instances=["lab/small", "lab/large"], policies="autoscaled", finalists=1, stress=False,
                    api={"input_price": 0.2, "output_price": 0, **SPEED})
    accelerators = {name: {"memory": "48GiB", "memory_bandwidth": f"{size}TB/s", "tflops": 200 * size}
                    for name, size in (("small", 1), ("large", 8))}
    instances = {f"lab/{name}": {"accelerator": name, "gpus": 1, "price": price}
                 for name, price in (("small", "1/h"), ("large", "12/h"))}
    scenario["catalog"] = {"accelerators": accelerators, "instances": instances}
    scenario["defaults"] = {"scaling": {"max": 2}, "engine": {"max_num_seqs": 64, "max_num_batched_tokens": 2048}}
    winner, own = plan(fleetcast, scenario | {"duration": "2m"})["finalists"]
    assert winner["name"].startswith("lab/small") and "API" in winner["name"]
    assert own["name"].startswith("lab/large") and own["monthly_cost"] == approx(12 * 730)


def test_prompts_beyond_the_context_are_why_no_fleet_will_do(fleetcast):
    scenario = chat(instances=["runpod/l40s"], finalists=1, stress=False,
                    api={"input_price": 1, "output_price": 0, **SPEED})
    scenario["workloads"]["chat"]["input_tokens"] = {"distribution": "uniform", "min": 100, "max": 1200}
    scenario["defaults"] = {"engine": {"max_model_len": 1024}}
    answer = plan(fleetcast, scenario | {"duration": "2m"})
    told = answer["verdict"][answer["topics"].index("API")]
    assert told.startswith("No fleet of your own") and "longer than the 1,024 tokens that its max_model_len" in told


def test_an_instance_that_is_held_is_answered_though_it_is_not_listed(fleetcast):
    held = [{"instance": "aws/p5.48xlarge", "count": 1, "price": "1/h", "ends": "1month"}]
    answer = plan(fleetcast, chat(providers=["aws"], held=held, finalists=1, stress=False) | {"duration": "2m"})
    assert [each["instance"] for each in answer["considered"]] == ["aws/p5.48xlarge"]


def test_a_fleet_that_grows_in_steps_crosses_the_api_more_than_once(fleetcast):
    """A replica serves up to one request a second, and the API costs as much at 0.7. So one replica is the cheaper
    from 0.7 to 1, and two from 1.4 on."""
    api = {"input_price": 1e6 / 3600 / 0.7, "output_price": 0, **SPEED}
    scenario = servers("1.8/s", plan={"api": api, "policies": "fixed", "finalists": 1})
    scenario["workloads"]["main"]["arrivals"]["process"] = "even"
    told = next(each for each in plan(fleetcast, scenario)["break_evens"] if each["kind"] == "api")
    assert told["value"] == approx(1.4 / 1.8, rel=0.01)
    assert "for a stretch from about 0.39 times" in told["text"]
