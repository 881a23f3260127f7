"""Over random small scenarios: what one change must do to a plan. FLEETCAST_SCENARIOS sets how many are tried."""

import copy
import os
import random

import pytest
import xarray as xr
from conftest import Command
from pytest import approx
from test_futures import CERTAIN
from test_plan import plan

SEEDS = range(int(os.environ.get("FLEETCAST_SCENARIOS", 2)))
NOISE = 0.03  # the gap between two rungs


def random_scenario(seed):
    """The accelerators take minutes over a request, so a week has few. Odd seeds draw futures."""
    pick = random.Random(seed).choice
    daily = pick([[1], [0.2, 1, 1.8, 1], [0, 0, 2, 2, 2, 0]])
    arrivals = {"process": pick(["poisson", "even"]), "rate": pick(["4/h", "12/h"]), "daily": daily}
    workload = {"model": "llama-3.1-70b", "arrivals": arrivals, "input_tokens": 1, "output_tokens": 4, "timeout": "1d",
                "sla": {"ttft": pick(["6m", "15m"]), "target": pick(["90%", "97%"])}}
    chips = {name: {"memory": "200GiB", "memory_bandwidth": pick(["1GB/s", "1.5GB/s"]), "tflops": 2}
             for name in ("one", "two")}
    instances = {f"lab/{name}": {"accelerator": name, "gpus": 1, "price": pick([0.8, 1, 1.2])} for name in chips}
    for each in instances.values():
        each["reserved_1y_price"] = f"{each['price'] * pick([0.5, 0.7, 0.95])}/h"
        each["price"] = f"{each['price']}/h"
    return {
        "seed": seed, "duration": "7d", "workloads": {"main": workload},
        "catalog": {"accelerators": chips, "instances": instances},
        "uncertainty": CERTAIN | {"traffic": {"weekly": pick(["5%", "20%"])}} if seed % 2 else "none",
        "defaults": {"engine": {"max_num_seqs": pick([1, 2]), "max_num_batched_tokens": 2048},
                     "cold_start": {"provision": pick(["1m", "8m"]), "container": 0, "weights": 0, "warmup": 0}},
        "plan": {"instances": list(instances), "policies": ["fixed", pick(["schedule", "scale-to-zero"])],
                 "longest_term": pick([0, "1y"]), "mitigations": [], "stress": False, "finalists": 2},
    }


class Planned:
    def __init__(self, fleetcast, seed):
        self.fleetcast, self.scenario = fleetcast, random_scenario(seed)
        self.answer = plan(fleetcast, self.scenario, flags=["-o", "winner.yaml", "-j", 1])
        self.kept = xr.load_dataset(fleetcast.directory / "plan.h5", group="summary")
        self.instance = self.answer["winner"].split(",")[0]

    def changed(self, change):
        scenario = copy.deepcopy(self.scenario)
        change(scenario)
        return plan(self.fleetcast, scenario, flags=["-j", 1])

    def cost_over(self, change):
        """The changed plan's cost over this one's, by the figure that they minimise."""
        if self.scenario["plan"]["longest_term"]:
            return self.changed(change)["horizon_cost"]["mean"] / self.answer["horizon_cost"]["mean"]
        return self.changed(change)["finalists"][0]["monthly_cost"] / self.answer["finalists"][0]["monthly_cost"]


@pytest.fixture(scope="module", params=SEEDS)
def planned(request, tmp_path_factory):
    return Planned(Command(tmp_path_factory.mktemp("plan")), request.param)


def test_a_dearer_price_gives_no_cheaper_plan(planned):
    def raise_prices(scenario):
        instance = scenario["catalog"]["instances"][planned.instance]
        for key in "price", "reserved_1y_price":
            instance[key] = f"{1.2 * float(instance[key].removesuffix('/h'))}/h"
    assert 1 - NOISE <= planned.cost_over(raise_prices) <= 1.2 + NOISE


def test_a_stricter_sla_gives_no_cheaper_plan(planned):
    assert planned.cost_over(lambda scenario: scenario["workloads"]["main"]["sla"].update(target="99%")) >= 1 - NOISE


def test_a_narrower_choice_gives_no_cheaper_plan(planned):
    def narrow(scenario):
        limits = scenario["plan"]
        if scenario["seed"] % 4 < 2:
            limits["policies"] = ["fixed"]
        else:
            limits["instances"].remove(planned.instance)
    assert planned.cost_over(narrow) >= 1 - NOISE


def test_other_names_change_nothing(planned):
    names = {"lab/one": "zoo/z", "lab/two": "acme/a"}

    def rename(scenario):
        catalog = scenario["catalog"]
        catalog["instances"] = {names[name]: each for name, each in catalog["instances"].items()}
        scenario["plan"]["instances"] = list(names.values())
    renamed = planned.changed(rename)
    assert renamed["winner"] == planned.answer["winner"].replace(planned.instance, names[planned.instance])
    for key in "monthly_cost", "holds", "attainment", "obligation", "horizon_cost":
        assert renamed["finalists"][0][key] == approx(planned.answer["finalists"][0][key])


def test_the_winners_file_gives_the_plans_figures(planned):
    winner = planned.answer["finalists"][0]
    again = planned.fleetcast.run(planned.fleetcast.directory / "winner.yaml").group("summary").isel(strategy=0)
    kept = planned.kept.sel(strategy=winner["name"])
    assert winner["engine"] == "exact"
    for variable in "cost", "breaches":
        assert list(again[variable].values) == approx(list(kept[variable].values), rel=1e-12)
    spread = 3 * float(again.monthly_cost.std()) / again.sizes["replication"] ** 0.5
    assert float(again.monthly_cost.mean()) == approx(winner["monthly_cost"], rel=1e-3, abs=spread)
    assert float(again.obligation.max()) == approx(winner["obligation"])
