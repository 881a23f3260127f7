"""The shipped scenarios give the answers that the docs draw from them, and the reference page is current."""

from pytest import approx


def test_the_demo_compares_three_strategies(fleetcast, root):
    results = fleetcast.run(root / "scenarios" / "demo.yaml", "--set", "replications=1", "--set", "uncertainty=none")
    assert results.summary("always-on").cost == approx(55.04 * 7 * 24)
    assert results.summary("scale-to-zero").cold_starts >= 5
    assert "Cheapest that meets the SLA: scale-to-zero" in results.stdout


def test_faster_loading_saves_breaches_or_money(fleetcast, root):
    results = fleetcast.run(root / "scenarios" / "faster-loading.yaml")
    large = [results.summary(name, "deployments/summary").sel(deployment="70b") for name in ("slow-load", "fast-load")]
    assert [float(1 - each.attainment) for each in large] == approx([0.22, 0.04], abs=0.01)
    slow, fast = results.summary("slow-load-early"), results.summary("fast-load-early")
    assert slow.breaches == fast.breaches == 0
    # 42 spells, each started 21 and 10 minutes later.
    assert slow.cost - fast.cost == approx(42 * (21 * 55.04 + 10 * 6.88) / 60, rel=0.001)


def test_graph_capture_wins_once_slower_steps_outweigh_it(fleetcast, root):
    results = fleetcast.run(root / "scenarios" / "eager-or-graphs.yaml")
    graphs, eager = (results.summary(name, "deployments/summary") for name in ("graphs", "eager"))
    # Eager mode saves 52 s of compilation and 8 s of capture, and loses on each of 199 decode steps.
    break_even = (52 + 8) / (199 * (eager.tpot_mean - graphs.tpot_mean).mean())
    assert list((graphs.cost < eager.cost).values) == list((graphs.requests > break_even).values)
    assert 16 < break_even < 17


def test_the_reference_page_is_current(fleetcast, root):
    page = (root / "docs" / "reference.md").read_text()
    assert page == fleetcast("reference").stdout, "run: build/fleetcast reference > docs/reference.md"


def costs(fleetcast, root, name, *settings):
    shown = fleetcast.json("run", root / "scenarios" / f"{name}.yaml", "-o", "out.h5", *settings)
    assert all(strategy["meets_sla"] for strategy in shown["strategies"])
    return {strategy["name"]: strategy["cost"] for strategy in shown["strategies"]}


def test_hourly_billing_costs_most_for_the_shortest_bursts(fleetcast, root):
    cost = fleetcast.run(root / "scenarios" / "billing-increments.yaml").group("deployments/summary").cost
    ratios = (cost[1:].min("strategy") / cost[0]).squeeze().to_series()
    assert dict(ratios) == approx({"minute-bursts": 9.6, "hour-loads": 1.1, "periodic-mix": 1.34}, rel=0.02)


def test_spot_is_the_cheapest_peak_over_a_reserved_base(fleetcast, root):
    cost = costs(fleetcast, root, "reserved-base", "--set", "replications=1", "--set", "duration=5d")
    order = ["spot-peak", "scarce-spot-peak", "on-demand-peak", "reserved-for-peak", "all-on-demand"]
    assert sorted(cost, key=cost.get) == order


def test_buying_and_reserving_for_three_years_are_close(fleetcast, root):
    cost = costs(fleetcast, root, "rent-or-buy")
    burst = cost["on-demand"] - 4 * 55.04 * 26280
    assert cost["reserved-3-years"] == approx(4 * 23.7773 * 26280 + burst)
    assert cost["own-the-base"] == approx(cost["reserved-3-years"], rel=0.02)


def test_faster_checkpoints_save_most_when_they_fit_the_notice(fleetcast, root):
    cost = costs(fleetcast, root, "faster-checkpoints")
    assert cost["spot-94s"] / cost["spot-178s"] == approx(0.935, abs=0.005)
    assert cost["spot-94s-at-notice"] / cost["spot-178s"] == approx(0.81, abs=0.005)


def test_jobs_save_by_waiting_for_idle_reservations(fleetcast, root):
    cost = costs(fleetcast, root, "shared-commitment")
    assert cost["jobs-fill-the-gaps"] / cost["jobs-start-at-once"] == approx(0.91, abs=0.005)
