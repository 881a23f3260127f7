"""The API as a plan's rival. One L40S serves this traffic, and a month has 730 hours."""

from pytest import approx
from test_plan import plan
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
