"""`fleetcast verify`, and what a plan takes from it. The made-up production comes from fleetcast's own engine, so
these check the way from metrics to a scenario and back, and not the model."""

import gzip
import json
import os

import numpy as np
import pandas
import pytest
import xarray as xr
import yaml
from conftest import Command
from production import CHUTES_OPTIONS, CONTAINER, ENGINE, LIST_PRICE, PROVISION, Production, chutes, date
from prometheus_server import START, serving

TODAY = "prod/today.yaml"


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    fleetcast = Command(tmp_path_factory.mktemp("production"))
    production = Production(fleetcast)
    with serving(fleetcast.directory, production.series) as server:
        report = fleetcast("import", "--prometheus", server.url, *production.options(), "-o", "prod",
                           env={**os.environ, "no_proxy": "*"}).stdout
    assert "began again 2 times" in report and "Gaps: " in report
    return fleetcast, production


def figures(verification):
    return {figure["name"]: figure for figure in verification["figures"]}


def causes(verification):
    return [cause["input"] for cause in verification["causes"]]


def test_a_hidden_fleet_is_recovered_on_the_held_out_half(imported):
    fleetcast, production = imported
    verification = fleetcast.json("verify", TODAY, "-o", "verified.h5")
    found = figures(verification)
    assert verification["scored_from"] == date(START + 12 * 3600)
    assert abs(found["gpu_hours"]["error"]) < 0.03 and abs(found["ttft_p99"]["error"]) < 0.15
    assert abs(found["tpot_mean"]["error"]) < 0.03
    assert found["cold_start"]["observed"] == pytest.approx(PROVISION + CONTAINER + ENGINE, rel=0.03)
    assert json.loads(xr.load_dataset(fleetcast.directory / "verified.h5").attrs["verify"]) == verification
    assert fleetcast.json("show", "verified.h5")["strategies"][0]["performance_basis"] == "calibrated"

    # Wide buckets forgive much, so the same is asked against the hidden run's own requests.
    held_out = fleetcast.run(fleetcast.directory / TODAY, "--set", "burn_in=12h").summary()
    log = production.log[production.log.arrival >= 12 * 3600]
    assert held_out.ttft_p99 == pytest.approx(np.quantile(log.first_token - log.arrival, 0.99), rel=0.15)
    assert held_out.gpu_hours == pytest.approx(float(production.fleet.gpu_hours[12:].sum()), rel=0.03)


def test_today_has_the_error_that_was_verified_whatever_its_profile_covers(imported):
    fleetcast, _ = imported
    profile = yaml.safe_load((fleetcast.directory / "prod/profile.yaml").read_text())
    limits = "plan={instances: [aws/g6e.xlarge], policies: [fixed], longest_term: 0, stress: false, finalists: 1}"
    attainments = []
    for most in 1, 1000:
        profile["measured"]["sequences"] = {"min": 1, "max": most}
        fleetcast.write("prod/edited.yaml", yaml.safe_dump(profile))
        answer = fleetcast.json("plan", TODAY, "--set", limits, "--set", "workloads.production.sla.target=80%",
                                "--set", "strategies.today.engine.profile=edited.yaml")
        attainments.append(answer["today"]["attainment"])
    assert attainments[0] == attainments[1]


def test_a_planted_price_is_found(imported):
    fleetcast, production = imported
    production.write_bill(fleetcast.directory / "focus.csv", 1.25 * LIST_PRICE)
    verification = fleetcast.json("verify", TODAY, "--bill", "focus.csv")
    bill, hours = verification["bill"], float(production.fleet.gpu_hours.sum())
    assert causes(verification)[0] == "price" and "billed at 2.326" in " ".join(verification["verdict"])
    assert (bill["price"], bill["not_modelled"]) == pytest.approx((0.25 * LIST_PRICE * hours, 24 * 0.25))
    assert bill["simulated"] + bill["price"] + bill["hours"] + bill["not_modelled"] == pytest.approx(bill["billed"])
    assert abs(bill["hours"]) < 0.03 * bill["billed"]


@pytest.mark.parametrize("setting, cause", [
    ("defaults.cold_start.weights=15m", "cold_start"),
    ("workloads.production.output_tokens=320", "lengths"),
    ("strategies.today.scaling.target=5", "scaling"),
    ("catalog={accelerators: {l40s: {memory_bandwidth: 1100GB/s}}}", "step_time"),
])
def test_a_planted_input_is_named_first(imported, setting, cause):
    assert causes(imported[0].json("verify", TODAY, "--set", setting))[0] == cause


def test_without_a_profile_it_calibrates_on_the_first_half_alone(imported):
    """The second half's TPOT is made out to be double, which a fit to it would have halved."""
    fleetcast, _ = imported
    rows = [line.split(",") for line in (fleetcast.directory / "prod/histograms.csv").read_text().splitlines()]
    for row in rows[145:]:
        row[rows[0].index("tpot_sum")] = str(2 * float(row[rows[0].index("tpot_sum")]))
    fleetcast.write("prod/slower.csv", "\n".join(map(",".join, rows)))
    verification = fleetcast.json("verify", TODAY, "--set", "strategies.today.engine.profile=null",
                                  "--set", "observed.histograms=slower.csv")
    assert figures(verification)["tpot_mean"]["error"] == pytest.approx(-0.5, abs=0.015)
    assert verification["uncertainty"]["step_time"] == pytest.approx(np.log(2), abs=0.03)


def by_hand(fleetcast, replicas=4, instance="aws/g5.4xlarge", start=START, hours=48, running=4):
    """A fixed fleet of 4 was simulated, and `running` were observed."""
    rows = "".join(f"{date(start + 3600 * hour)},{running},{running}\n" for hour in range(hours))
    fleetcast.write("fleet.csv", "time,replicas,gpus\n" + rows)
    return fleetcast.write("today.yaml", {
        "start": date(start), "duration": f"{hours}h", "observed": {"fleet": "fleet.csv"},
        "catalog": {"instances": {instance: {"accelerator": "a10g", "gpus": 1, "price": "2/h"}}},
        "workloads": {"chat": {"arrivals": {"rate": "1/min"}, "input_tokens": 1, "output_tokens": 10,
                               "sla": {"ttft": "1s"}}},
        "defaults": {"instance": instance, "engine": {"step_time": {"base": "10ms"}}, "cold_start": {"weights": "1m"}},
        "strategies": {"today": {"scaling": {"policy": "fixed", "replicas": replicas}}},
    })


def test_replicas_count_while_pending_and_gpus_while_their_node_is_empty(fleetcast):
    """A second replica is wanted for 2 hours of the scored day. It waits 6 minutes for a node, which stays 30 more."""
    scenario = by_hand(fleetcast, running=1)
    windows = "[{days: tue, from: '10:00', to: '12:00', replicas: 2}]"
    settings = ("--set", f"strategies.today.scaling={{policy: schedule, min: 1, replicas: null, windows: {windows}}}",
                "--set", "defaults.cold_start.provision=6m", "--set", "defaults.billing.from=container",
                "--set", "defaults.nodes={scaler: karpenter, consolidate_after: 30m}")
    found = figures(fleetcast.json("verify", scenario, *settings))
    assert found["replica_hours"]["simulated"] == pytest.approx(24 + 2)
    assert found["gpu_hours"]["simulated"] == pytest.approx(24 + 2 - 0.1 + 0.5, abs=30 / 3600)
    text = " ".join(fleetcast("verify", scenario, *settings).stdout.split())
    assert "Replica-hours, pending too 24.0 26.0 +8.3% GPU-hours, empty nodes too 24.0 26.4 +10.0%" in text
    table = fleetcast.directory / "fleet.csv"
    table.write_text(table.read_text().replace("replicas", "ready"))
    assert figures(fleetcast.json("verify", scenario))["replica_hours"]["label"] == "Replica-hours, ready"


@pytest.mark.parametrize("running", [3.9999, 4, 4.0001])
def test_an_error_that_rounds_to_nothing_has_no_sign(fleetcast, running):
    text = fleetcast("verify", by_hand(fleetcast, running=running)).stdout
    assert "off by 0.0% in GPU-hours" in text and "-0.0" not in text and "+0.0" not in text


CUR = """\
lineItem/LineItemType,lineItem/UsageStartDate,lineItem/UsageEndDate,lineItem/ProductCode,lineItem/UsageType,\
lineItem/UsageAmount,lineItem/UnblendedCost,reservation/ReservationARN,reservation/EffectiveCost,\
reservation/UnusedRecurringFee,savingsPlan/SavingsPlanEffectiveCost,savingsPlan/TotalCommitmentToDate,\
savingsPlan/UsedCommitment,resourceTags/user:team
Usage,{0},{1},AmazonEC2,USW2-BoxUsage:g5.4xlarge,100,200,,,,,,,llm
EdpDiscount,{0},{1},AmazonEC2,USW2-BoxUsage:g5.4xlarge,0,-20,,,,,,,llm
Usage,{0},{1},AmazonEC2,USW2-EBSOptimized:g5.4xlarge,240,0,,,,,,,llm
DiscountedUsage,{0},{1},AmazonEC2,USW2-BoxUsage:g5.4xlarge,40,0,arn:r,40,,,,,llm
RIFee,{0},{1},AmazonEC2,USW2-HeavyUsage:g5.4xlarge,48,48,arn:r,,8,,,,llm
Fee,{0},{1},AmazonEC2,,1,9000,arn:r,,,,,,llm
SavingsPlanCoveredUsage,{0},{1},AmazonEC2,USW2-BoxUsage:g5.4xlarge,100,200,,,,140,,,llm
SavingsPlanNegation,{0},{1},AmazonEC2,USW2-BoxUsage:g5.4xlarge,100,-200,,,,,,,llm
SavingsPlanRecurringFee,{0},{1},ComputeSavingsPlans,ComputeSP:1yrNoUpfront,1,144,,,,,144,140,llm
Usage,{0},{2},AmazonS3,USW2-TimedStorage-ByteHrs,1,30,,,,,,,llm
Usage,{0},{1},AmazonEC2,USW2-BoxUsage:g5.4xlarge,500,1000,,,,,,,vision
""".format(date(START), date(START + 2 * 86400), date(START + 6 * 86400))


@pytest.mark.parametrize("slash", "/_")
def test_a_cost_and_usage_report_is_amortised_and_split(fleetcast, slash):
    """240 hours cost 180 + 40 + 140, or 1.50 each, where 192 at 2.00 were simulated. A third of the storage counts."""
    scenario = by_hand(fleetcast, running=5)
    fleetcast.write("cur.csv", CUR.replace("/", slash))
    verification = fleetcast.json("verify", scenario, "--bill", "cur.csv", "--where", "resourceTags/user:team=llm")
    bill = verification["bill"]
    assert [bill[key] for key in ("simulated", "hours", "price", "not_modelled", "billed")] == pytest.approx(
        [384, 48 * 2, -0.5 * 240, 8 + 4 + 10, 382])
    assert bill["other_lines"] == [{"name": "Unused commitments", "amount": 12}, {"name": "AmazonS3", "amount": 10}]
    assert causes(verification) == ["price", "scaling"]
    assert causes(fleetcast.json("verify", scenario, "--bill", "cur.csv"))[0] == "bill"


def test_the_lines_under_not_modelled_add_up_to_it(fleetcast):
    """The bill has 12 unused and 10, 7, 6 and so on to 1 of services. A fifth reserved node is simulated unused: 48."""
    services = "".join(f"Usage,{date(START)},{date(START + 86400)},S{n},Other,1,{n},,,,,,,llm\n" for n in range(1, 8))
    arguments = ("verify", by_hand(fleetcast), "--bill", fleetcast.write("cur.csv", CUR + services), "--where",
                 "resourceTags/user:team=llm", "--set", "plan={held: [{count: 5, price: 1/h, ends: 1y}]}")
    bill = fleetcast.json(*arguments)["bill"]
    assert [part["amount"] for part in bill["not_modelled_parts"]] == pytest.approx([12, 10, 7, 6, 5, 10, -48])
    assert bill["not_modelled"] == pytest.approx(2)
    shown = " ".join(fleetcast(*arguments).stdout.split())
    assert "Not modelled 2.00 Unused commitments: 12.00" in shown
    assert "S5: 5.00 4 more: 10.00 Less what is simulated beside the nodes: -48.00 Billed" in shown


@pytest.mark.parametrize("held, own, hourly", [
    ("{count: 3, price: 1/h, ends: 1d}", "", 3 + 2),
    ("{kind: capacity-block, instance: aws/g5.4xlarge, count: 3, price: 1/h, ends: 2027-09-01}", "", 3 + 2),
    ("{count: 1, price: 1/h, ends: 1y}, {kind: savings-plan, provider: aws, spend: 3/h, discount: 25%, ends: 1y}", "",
     1 + 3 + 2),
    ("{count: 3, price: 1/h, ends: 1y}", "{kind: reserved, count: 1, price: 1.5/h, term: 1y}", 1.5 + 6),
    ("{count: 3, price: 1/h, ends: 1y}", "{kind: sustained-use, tiers: [50%]}", 3 + 1),
    ("{instance: aws/g6e.xlarge, count: 3, price: 1/h, ends: 1y}", "", 8),
])
def test_commitments_are_stated_once_for_the_plan_and_the_bill(fleetcast, held, own, hourly):
    """Four nodes cost 2 an hour each on demand."""
    verification = fleetcast.json("verify", by_hand(fleetcast), "--bill", fleetcast.write("cur.csv", CUR),
                                  "--set", f"plan={{as_of: 2027-01-01, held: [{held}]}}",
                                  "--set", f"strategies.today.commitments=[{own}]")
    assert verification["bill"]["simulated"] == pytest.approx(48 * hourly)
    assert ("leaves out its fee" in str(verification["warnings"])) == ("g6e" in held)


def test_the_unused_hours_of_a_capacity_reservation_are_no_part_of_the_fleets(fleetcast):
    """Of 120 reserved hours at 2 each, 96 were used. A CUR says so in the usage type, and FOCUS 1.1 in a column."""
    day = f"{date(START)},{date(START + 86400)}"
    cur = CUR.splitlines(True)[0] + "".join(
        f"Usage,{day},AmazonEC2,USW2-{kind}:g5.4xlarge,{hours},{cost},,,,,,,llm\n"
        for kind, hours, cost in [("BoxUsage", 96, 192), ("Reservation", 120, 0), ("UnusedBox", 24, 48)])
    focus = FOCUS.splitlines()[0] + ",CapacityReservationStatus\n" + "".join(
        f"{2 * hours},{2 * hours},Usage,g5.4xlarge,{day},{hours},Hours,,,USD,{status}\n"
        for hours, status in [(96, "Used"), (24, "Unused")])
    for text in cur, focus:
        bill = fleetcast.json("verify", by_hand(fleetcast), "--bill", fleetcast.write("bill.csv", text))["bill"]
        assert (bill["billed_gpu_hours"], bill["billed_price"]) == pytest.approx((96, 2))
        assert bill["other_lines"] == [{"name": "Unused commitments", "amount": 48}]


def test_net_costs_are_not_discounted_twice(fleetcast):
    rows = [f"{row},{net}" for row, net in zip(CUR.splitlines(), ["lineItem/NetUnblendedCost", 180, ""])]
    bill = fleetcast.json("verify", by_hand(fleetcast), "--bill", fleetcast.write("cur.csv", "\n".join(rows)))["bill"]
    assert (bill["billed"], bill["billed_price"]) == pytest.approx((180, 1.8))


FOCUS = """\
BilledCost,EffectiveCost,ChargeCategory,ChargeDescription,ChargePeriodStart,ChargePeriodEnd,ConsumedQuantity,\
ConsumedUnit,CommitmentDiscountId,CommitmentDiscountStatus,BillingCurrency
0,144,Usage,Linux g5.4xlarge reserved,{0},{1},96,Hours,r,Used,USD
0,6,Usage,Linux g5.4xlarge reserved,{0},{1},4,Hours,r,Unused,USD
9000,0,Purchase,Linux g5.4xlarge reserved,{0},{1},NULL,NULL,r,NULL,USD
""".format(date(START), date(START + 86400))


def test_a_bill_of_part_of_the_period_is_set_against_that_part(fleetcast):
    bill = fleetcast.json("verify", by_hand(fleetcast), "--bill", fleetcast.write("focus.csv", FOCUS))["bill"]
    assert [bill[key] for key in ("simulated", "hours", "price", "not_modelled")] == pytest.approx([192, 0, -48, 6])


def test_a_committed_line_is_amortised_even_without_its_commitments_id(fleetcast):
    usage = "".join(FOCUS.splitlines(True)[:2]).replace("CommitmentDiscountId", "Other")
    bill = fleetcast.json("verify", by_hand(fleetcast), "--bill", fleetcast.write("focus.csv", usage))["bill"]
    assert bill["billed_price"] == pytest.approx(144 / 96)


def test_a_purchase_without_its_commitments_id_is_not_counted_twice(fleetcast):
    unnamed = fleetcast.write("focus.csv", FOCUS.replace("CommitmentDiscountId", "Other"))
    assert fleetcast.json("verify", by_hand(fleetcast), "--bill", unnamed)["bill"]["not_modelled"] == pytest.approx(6)


def test_a_capacity_reservation_does_not_count_the_hours_twice(fleetcast):
    """AWS lists all 120 reserved hours at no cost, beside the 96 that were used and the 24 that were not."""
    lines = [(192, "$2 per On Demand", 96), (0, "$0.00 per Reservation", 120), (48, "$2 per Unused Reservation", 24)]
    fleetcast.write("focus.csv", FOCUS.splitlines(True)[0] + "".join(
        f"{cost},{cost},Usage,{text} Linux g5.4xlarge Instance Hour,{date(START)},{date(START + 86400)},{hours},"
        "Hours,,,USD\n" for cost, text, hours in lines))
    bill = fleetcast.json("verify", by_hand(fleetcast), "--bill", "focus.csv")["bill"]
    assert [bill[key] for key in ("billed_price", "hours", "not_modelled")] == pytest.approx([2, 0, 48])
    assert bill["other_lines"] == [{"name": "Unused commitments", "amount": 48}]


@pytest.mark.parametrize("bill, cause", [
    (FOCUS.replace("g5.4xlarge", "g5.4xlarge2"), "no line of the period is for hours of aws/g5.4xlarge"),
    (FOCUS.replace("2026-", "2025-"), "the bill runs from 2025-03-02"),
    (FOCUS.replace("Unused,USD", "Unused,EUR"), "focus.csv:3:"),
    (FOCUS.replace(",144,", ",lots,"), "focus.csv:2:3: EffectiveCost must be a plain number"),
    (FOCUS.replace("ConsumedQuantity", "Amount"), "the column ConsumedQuantity is missing"),
    ("a,b\n1,2\n", "this is not a FOCUS export"),
], ids=range(6))
def test_a_bill_that_cannot_be_reconciled_is_refused(fleetcast, bill, cause):
    fleetcast.write("focus.csv", bill)
    assert cause in fleetcast("verify", by_hand(fleetcast), "--bill", "focus.csv", status=2).stderr


def test_what_would_give_a_wrong_score_is_refused(fleetcast):
    scenario = by_hand(fleetcast)
    twice = "--bill", fleetcast.write("a.csv", FOCUS), "--bill", fleetcast.write("b.csv", FOCUS)
    for options, cause in [(twice, "given twice"), (("--set", "observed=null"), "has no `observed`"),
                           (("--set", "observed.strategy=old"), "no strategy is named 'old'"),
                           (("--set", "duration=20h"), "they must meet")]:
        assert cause in fleetcast("verify", scenario, *options, status=2).stderr
    table = fleetcast.directory / "fleet.csv"
    table.write_text(table.read_text().replace("2026-03-02T05:00:00Z,4,4\n", ""))
    assert "fleet.csv:7:1: times must rise by even steps" in fleetcast("verify", scenario, status=2).stderr


def test_a_plan_states_its_saving_against_today_and_doubts_what_verify_found(fleetcast):
    """One replica is enough where today has 4, at today's own price. 5 were observed, so the error is ln(5/4)."""
    scenario = by_hand(fleetcast, running=5)
    plan = fleetcast.json("plan", scenario, "-o", "winner.yaml", "--set", "strategies.today.instance.price=3/h",
                          "--set", "plan={policies: [fixed], longest_term: 0, spot: false, stress: false}")
    assert plan["saving_on_today"] == pytest.approx(0.75, abs=0.002)
    assert plan["today"]["monthly_cost"] == pytest.approx(4 * 3 * 730, rel=0.005)
    assert "75% less than today's" in json.dumps(plan) and "too far to rely on" in json.dumps(plan)
    winner = yaml.safe_load((fleetcast.directory / "winner.yaml").read_text())
    assert winner["uncertainty"]["least_step_time"] == pytest.approx(np.log(5 / 4), abs=0.001)
    # Stated step times are otherwise exact, and a token takes 10 ms.
    tpot = fleetcast.run(fleetcast.directory / "winner.yaml", "--set", "replications=20").group("summary").tpot_p50
    assert np.log(tpot.values / 0.01).std() == pytest.approx(np.log(5 / 4), rel=0.2)


def test_a_commitment_that_the_winner_leaves_unused_is_no_saving(fleetcast):
    """Today's 4 nodes cost 2 an hour each. The winner has one. Both pay 3 an hour for another kind."""
    held = "{instance: aws/g6e.xlarge, count: 2, price: 1.5/h, ends: 1y}"
    plan = fleetcast.json("plan", by_hand(fleetcast), "--set", "uncertainty=none", "--set",
                          f"plan={{policies: [fixed], longest_term: 0, spot: false, stress: false, held: [{held}]}}")
    assert plan["saving_on_today"] == pytest.approx(1 - 5 / 11, abs=0.002)


@pytest.mark.parametrize("stated", ["{kind: reserved, count: 1, term: 1y, price: 1/h}", ""])
def test_a_discount_that_today_has_too_is_no_part_of_the_saving(fleetcast, stated):
    """One node of today's 4 is reserved at half price, and the winner keeps just that one."""
    plan = fleetcast.json(
        "plan", by_hand(fleetcast), "--set", "uncertainty=none",
        "--set", f"strategies.today.commitments=[{stated}]",
        "--set", "plan={policies: [fixed], longest_term: 0, stress: false, held: [{count: 1, price: 1/h, ends: 1y}]}")
    assert plan["saving_on_today"] == pytest.approx(6 / 7)
    assert "discount" not in plan["verdict"][plan["topics"].index("Today")]


def test_what_todays_deployment_has_signed_is_not_left_out_of_a_plan(fleetcast):
    signed = "strategies.today.commitments=[{kind: reserved, count: 1, term: 1y, price: 1/h}]"
    assert "plan.held" in fleetcast("plan", by_hand(fleetcast, running=4), "--set", signed, status=2).stderr


def test_planning_for_more_traffic_is_not_taken_for_an_error(imported):
    fleetcast, _ = imported
    plan = fleetcast.json("plan", TODAY, "--set", "workloads.production.scale=2", "--set", "uncertainty=none",
                          "--set", "duration=10m",
                          "--set", "plan={instances: [aws/g6e.xlarge], policies: [fixed], stress: false}")
    error = figures(fleetcast.json("verify", TODAY))["gpu_hours"]["error"]
    assert f"off by {error:+.1%} in GPU-hours" in json.dumps(plan)


def test_the_focus_sample_is_read(fleetcast, shared):
    path = shared / "data/fleet/focus-sample-bill.csv.gz"
    lines = pandas.read_csv(gzip.open(path))
    own = lines[lines.ChargeDescription.str.contains("g5.4xlarge Instance Hour")]
    scenario = by_hand(fleetcast, replicas=1, running=1, start=1725148800, hours=720)
    bill = fleetcast.json("verify", scenario, "--bill", path)["bill"]
    assert bill["billed_gpu_hours"] == pytest.approx(own.ConsumedQuantity.sum())
    assert bill["billed_price"] == pytest.approx(1.624)
    assert bill["billed"] == pytest.approx(lines.BilledCost.sum()) == pytest.approx(20.52, abs=0.01)


def test_real_instance_counts_go_through(fleetcast, shared):
    """At a tenth of the requests, to be quick; `tools/bench import` plays them all."""
    saved, instances = chutes(shared, 0.1)
    fleetcast("import", fleetcast.write("chutes.json", saved), *CHUTES_OPTIONS, "-o", "chutes")
    hours = figures(fleetcast.json("verify", "chutes/today.yaml"))["replica_hours"]
    assert hours["observed"] == instances[132:].sum() and abs(hours["error"]) < 0.1


def test_today_is_costed_in_the_month_of_the_winners_figure(fleetcast):
    """Today's four nodes are held at 0.4 until the quote arrives, and cost 2 from then on."""
    limits = ("{policies: [fixed], spot: false, stress: false, held: [{count: 4, price: 0.4/h, ends: 2month}],"
              " quotes: [{term: 10month, price: 0.6/h, lead_time: 2month}]}")
    plan = fleetcast.json("plan", by_hand(fleetcast), "--set", "uncertainty=none", "--set", f"plan={limits}")
    assert plan["today"]["monthly_cost"] == pytest.approx(4 * 2 * 730, rel=0.005)
    assert plan["saving_on_today"] == pytest.approx(1 - 0.6 / 8, abs=0.002)


def test_an_sla_that_nothing_meets_is_still_set_beside_today(fleetcast):
    keys = ["uncertainty=none", "workloads.chat.sla.ttft=1us", "plan={policies: [fixed], spot: false}"]
    plan = json.loads(fleetcast("plan", by_hand(fleetcast), "--json", *(f"--set={k}" for k in keys), status=3).stdout)
    assert plan["today"]["monthly_cost"] == pytest.approx(4 * 2 * 730, rel=0.005)
    assert "meets the SLA in 0 of" in plan["verdict"][plan["topics"].index("Today")]


@pytest.mark.parametrize("held, today", [("[]", 3 * 2 * 730), ("[{count: 4, price: 1.8/h, ends: 1y}]", 4 * 1.8 * 730)])
def test_hours_that_production_did_without_are_no_saving(fleetcast, held, today):
    plan = fleetcast.json("plan", by_hand(fleetcast, running=3), "--set", "uncertainty=none",
                          "--set", f"plan={{policies: [fixed], longest_term: 0, stress: false, held: {held}}}")
    assert plan["today"]["monthly_cost"] == pytest.approx(today, rel=0.005)


@pytest.mark.parametrize("gpus, spread", [(2, 0), (8, np.log(2))])
def test_only_nodes_that_the_simulation_lacks_widen_the_step_times(fleetcast, gpus, spread):
    scenario, fleet = by_hand(fleetcast), fleetcast.directory / "fleet.csv"
    fleet.write_text(fleet.read_text().replace(",4,4\n", f",4,{gpus}\n"))
    assert fleetcast.json("verify", scenario)["uncertainty"]["step_time"] == pytest.approx(spread, abs=0.01)


def test_hours_that_production_did_without_spare_only_what_is_rented(fleetcast):
    """Of 2 nodes, and 8 for a quarter of the day, three quarters were observed. Two are reserved."""
    scenario = by_hand(fleetcast, running=3.5 * 0.75)
    windows = "[{from: '08:00', to: '14:00', replicas: 8}]"
    plan = fleetcast.json("plan", scenario, "--set", "uncertainty=none", "--set",
                          f"strategies.today.scaling={{policy: schedule, min: 2, replicas: null, windows: {windows}}}",
                          "--set", "plan={policies: [fixed], stress: false, held: [{count: 2, price: 1/h, ends: 1y}]}")
    assert plan["today"]["monthly_cost"] == pytest.approx(730 * (2 * 1 + (3.5 * 0.75 - 2) * 2), rel=0.01)
