"""`run` with `uncertainty`: each replication is one future, whose draws have the spreads that are stated."""

import numpy as np
import pytest
from pytest import approx

STILL = {"weekly": "0%", "daily": "0%", "shift": 0, "hourly": "0%", "burstiness": "0%"}
CERTAIN = {"traffic": STILL, "lengths": "0%", "cold_start": "0%", "refused_launches": "0%", "gpu_lifetime": 0}


def doubting(duration="7d", **doubts):
    workload = {"arrivals": {"process": "even", "rate": "1/min"}, "input_tokens": 1000, "output_tokens": 1}
    only = {"instance": {"gpus": 1, "price": "1/h"}, "scaling": {"policy": "fixed", "replicas": 1}}
    only["engine"] = {"step_time": {"base": "1s", "per_token": 0, "per_context_token": 0}}
    return {"duration": duration, "interval": "1d", "replications": 40, "uncertainty": CERTAIN | doubts,
            "workloads": {"main": workload}, "strategies": {"only": only}}


def spread_of(values):
    return float(np.log(values).std())


def curve(fleetcast, days, level=lambda day: 1):
    """A request a minute by night and three by day, from a Monday."""
    times = np.datetime64("2026-03-02T00:00") + np.arange(24 * days) * np.timedelta64(1, "h")
    rows = [f"{time}:00Z,{level(hour // 24) * (3 if 8 <= hour % 24 < 20 else 1)}\n" for hour, time in enumerate(times)]
    fleetcast.write("rate.csv", "time,load\n" + "".join(rows))
    return {"process": "even", "curve": {"file": "rate.csv", "values": "per-minute"}}


def test_with_no_spread_every_future_is_the_scenario(fleetcast):
    assert set(fleetcast.run(doubting("1d")).group("summary").requests.values.flat) == {1440}


def test_a_weeks_level_has_the_stated_spread_and_keeps_the_mean(fleetcast):
    requests = fleetcast.run(doubting(traffic=STILL | {"weekly": "20%"})).group("summary").requests
    assert (spread_of(requests), float(requests.mean())) == (approx(0.2, rel=0.1), approx(7 * 1440, rel=0.015))


def test_days_differ_within_a_week(fleetcast):
    daily = fleetcast.run(doubting(traffic=STILL | {"daily": "20%"})).group().requests
    assert spread_of(daily) == approx(0.2, rel=0.15)


@pytest.mark.parametrize("doubt, figure", [("lengths", "input_tokens"), ("step_time", "ttft_mean")])
def test_lengths_and_step_times_have_the_stated_spread(fleetcast, doubt, figure):
    summary = fleetcast.run(doubting("1d", **{doubt: "10%"})).group("summary")
    assert spread_of(summary[figure]) == approx(0.1, rel=0.1)


def test_stated_step_times_are_exact_and_strategies_meet_the_same_futures(fleetcast):
    scenario = doubting("1d") | {"uncertainty": "auto", "replications": 5}
    scenario["strategies"]["larger"] = scenario["strategies"]["only"] | {"scaling": {"policy": "fixed", "replicas": 2}}
    results = fleetcast.run(scenario)
    requests, medians = results.group("summary").requests.values, results.group("summary").ttft_p50
    assert list(requests[0]) == list(requests[1]) and len(set(requests[0])) == 5
    assert medians.values == approx(1, rel=0.02)
    assert results.group().attrs["futures"] == 1
    assert "futures" not in fleetcast.run(scenario | {"uncertainty": "none"}).group().attrs


def test_the_stored_scenario_states_its_defaults_and_draws_the_same_futures(fleetcast):
    first = fleetcast.run(doubting("1d") | {"uncertainty": "auto", "replications": 3})
    stored = first.group().attrs["scenario"]
    assert "prior:" in stored
    assert first.group("summary").requests.equals(fleetcast.run(stored).group("summary").requests)


def test_a_history_that_is_long_and_calm_leaves_less_doubt(fleetcast):
    spreads = []
    for days, level in (7, lambda day: 1), (56, lambda day: 1), (56, lambda day: 1.5 if day // 7 % 2 else 1):
        scenario = doubting(traffic={})
        scenario["workloads"]["main"]["arrivals"] = curve(fleetcast, days, level)
        spreads.append(spread_of(fleetcast.run(scenario).group("summary").requests))
    short, calm, swinging = spreads
    assert calm < 0.6 * short and swinging > 2 * short


def test_a_stray_request_on_an_idle_weekend_adds_no_doubt(fleetcast):
    def spread(sunday):
        scenario = doubting() | {"uncertainty": "auto"}
        scenario["workloads"]["main"]["arrivals"] = curve(fleetcast, 7, lambda day: [1, 1, 1, 1, 1, 0, sunday][day])
        return spread_of(fleetcast.run(scenario).group("summary").requests)
    assert spread(0.001) == approx(spread(0), rel=0.02)


def test_a_future_begins_from_the_latest_level(fleetcast):
    scenario = doubting()
    scenario["workloads"]["main"]["arrivals"] = curve(fleetcast, 21, lambda day: 2 if day >= 14 else 1)
    assert fleetcast.run(scenario).group("summary").requests.values == approx(2 * 2 * 7 * 1440, rel=0.01)


def recorded_minutes(fleetcast, counts, as_trace, duration=None):
    """The requests in each five minutes of 8 futures of a recording that has so many in each minute, from a Monday."""
    scenario = doubting(duration or f"{len(counts)}m") | {"uncertainty": "auto", "replications": 8, "interval": "5m"}
    workload = scenario["workloads"]["main"]
    scenario["strategies"]["only"]["engine"]["step_time"]["base"] = "1ms"
    if as_trace:
        seconds = np.repeat(60 * np.arange(len(counts)), counts) + np.random.default_rng(1).random(counts.sum()) * 60
        fleetcast.write("log.csv", "timestamp,input_tokens,output_tokens\n" +
                        "".join(f"{1772409600 + second:.3f},1,1\n" for second in seconds))
        scenario["workloads"]["main"] = {"trace": "log.csv"}
    else:
        fleetcast.write("rate.csv", "time,load\n" +
                        "".join(f"{1772409600 + 60 * minute},{count}\n" for minute, count in enumerate(counts)))
        workload["arrivals"] = {"process": "poisson", "curve": {"file": "rate.csv", "values": "per-minute"}}
    return fleetcast.run(scenario).group().requests.values.squeeze()


@pytest.mark.parametrize("as_trace", [False, True])
def test_spikes_come_again_as_high_and_as_often_as_they_were_recorded(fleetcast, as_trace):
    """Office hours have 3 requests a minute, and 20 spikes of 10 minutes add 40, at any hour."""
    random, minutes = np.random.default_rng(2), np.arange(14 * 1440)
    rates = np.where((minutes // 1440 % 7 < 5) & (abs(minutes % 1440 - 780) < 300), 3, 0.1)
    for start in random.choice(minutes[:-10:10], 20, replace=False):
        rates[start:start + 10] += 40
    counts = random.poisson(rates)
    futures = recorded_minutes(fleetcast, counts, as_trace)
    assert all(180 < peak < 400 for peak in futures.max(axis=1))
    assert (futures > 100).sum(axis=1).mean() == approx(40, rel=0.2)
    assert futures.sum(axis=1).mean() == approx(counts.sum(), rel=0.1)


@pytest.mark.parametrize("as_trace", [False, True])
def test_a_daily_spike_comes_again_at_its_own_height(fleetcast, as_trace):
    """20 minutes of each day have 62 requests a minute, and the rest 2."""
    minutes = np.arange(14 * 1440)
    counts = np.random.default_rng(2).poisson(np.where(abs(minutes % 1440 - 849.5) < 10, 62, 2))
    daily_peaks = recorded_minutes(fleetcast, counts, as_trace).reshape(8, 14, -1).max(axis=2)
    assert np.median(daily_peaks) == approx(5 * 62, rel=0.15)
    assert 0.5 * 5 * 62 < daily_peaks.min() and daily_peaks.max() < 1.8 * 5 * 62


@pytest.mark.parametrize("rate", [0.3, 1])
def test_a_curve_with_many_empty_steps_keeps_its_volume(fleetcast, rate):
    counts = np.random.default_rng(3).poisson(rate, 14 * 1440)
    futures = recorded_minutes(fleetcast, counts, as_trace=False)
    assert futures.sum(axis=1).mean() == approx(counts.sum(), rel=0.08)
    assert futures.max() < 3 * counts.reshape(-1, 5).sum(axis=1).max()


def test_a_week_long_future_may_have_the_spike_of_any_recorded_week(fleetcast):
    counts = np.ones(21 * 1440, int)
    counts[17 * 1440:17 * 1440 + 10] += 40
    futures = recorded_minutes(fleetcast, counts, as_trace=True, duration="7d")
    assert 1 <= (futures.max(axis=1) > 100).sum() <= 5
    assert futures.sum(axis=1).mean() == approx(7 * 1440, rel=0.1)
