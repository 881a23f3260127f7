"""Reshaped traces, synthetic patterns, and workloads fitted to a recording."""

import numpy as np
import pytest
import yaml
from pytest import approx
from rig import scenario

LOG = "timestamp,model,input_tokens,output_tokens\n10,a,1,1\n11,b.1,2,1\n13,a,3,1\n14.5,c,4,1\n"


def requests(fleetcast, workload, duration=None, **top):
    workload = workload if "trace" in workload else {"input_tokens": 1, "output_tokens": 1, **workload}
    workload = {key: value for key, value in workload.items() if value is not None}
    return fleetcast.run(scenario(workload, duration, top), "--requests").rows("request_log")


def counts(log, seconds, bins):
    return list(np.bincount((log.arrival // seconds).astype(int), minlength=bins))


@pytest.mark.parametrize(
    "settings, duration, expected",
    [
        ({"from": "1s", "to": "4s", "loop": True}, "7s", [[0, 2], [2, 3], [3, 2], [5, 3], [6, 2]]),
        ({"where": {"model": ["b.1", "c"]}}, None, [[1, 2], [4.5, 4]]),
        ({"exclude": {"model": "c"}, "min_input_tokens": 2}, None, [[1, 2], [3, 3]]),
    ],
)
def test_windows_and_filters(fleetcast, settings, duration, expected):
    fleetcast.write("log.csv", LOG)
    log = requests(fleetcast, {"trace": {"file": "log.csv", **settings}}, duration)
    assert log[["arrival", "input_tokens"]].values.tolist() == expected


def test_a_split_keeps_one_clock_and_resolves_to_filters(fleetcast):
    fleetcast.write("log.csv", LOG)
    results = fleetcast.run(scenario({"trace": {"file": "log.csv", "split_by": "model"}}, None), "--requests")
    again = fleetcast.run(results.group().attrs["scenario"], "--requests")
    for each in results, again:
        assert list(each.group("workloads/summary").workload.values) == ["main-a", "main-b-1", "main-c"]
        assert list(each.summary(group="workloads/summary").requests.values) == [2, 1, 1]
        assert list(each.rows("request_log").arrival) == [0, 1, 3, 4.5]


@pytest.mark.parametrize("scale", [0.3, 4.5])
def test_scaling_keeps_the_shape_and_adds_no_bursts(fleetcast, scale):
    random = np.random.default_rng(1)
    times = np.sort(np.concatenate([random.uniform(0, 3600, 12000), random.uniform(3600, 7200, 4000)])).astype(int)
    fleetcast.write("log.csv", "timestamp,input_tokens,output_tokens\n" + "".join(f"{at},1,1\n" for at in times))
    log = requests(fleetcast, {"trace": {"file": "log.csv", "spread": "1s", "shift": "1m"}, "scale": scale})
    assert counts(log, 3600, 2) == approx([12000 * scale, 4000 * scale], rel=0.07)
    gaps = np.diff(np.sort(log.arrival[log.arrival < 3500]))
    assert gaps.std() / gaps.mean() == approx(1, abs=0.05)


def test_replications_of_a_trace_say_what_varies(fleetcast):
    fleetcast.write("log.csv", LOG)
    path = fleetcast.scenario(scenario({"trace": "log.csv"}, None, {"replications": 2}))
    assert "every replication replays the same trace, so" in fleetcast("check", path).stderr
    varied = fleetcast("check", path, "--set", "workloads.main.trace.random_start=true")
    assert "differing only in where it starts" in varied.stderr


def test_a_curve_drives_arrivals(fleetcast):
    fleetcast.write("rate.csv", "time_s,rps\n0,1\n10,3\n20,0\n")
    arrivals = {"process": "even", "curve": {"file": "rate.csv", "loop": True}}
    log = requests(fleetcast, {"arrivals": arrivals, "scale": 2}, "50s")
    assert counts(log, 10, 5) == [20, 60, 0, 20, 60]


LOW, HIGH = 1 - 2 / np.pi, 1 + 2 / np.pi
LAUNCH = {"at": "2026-01-05T01:00", "factor": 5, "rise": "1h", "lasting": "1h", "fall": "1h", "settle": 2}


@pytest.mark.parametrize(
    "pattern, duration, means",
    [
        ({"cycles": [{"period": "1d", "amplitude": "100%", "peak": "12h"}]}, 24, [LOW, HIGH, HIGH, LOW]),
        ({"daily": [0, 2], "smooth": True}, 24, [0.5, 0.5, 1.5, 1.5]),
        ({"cycles": [{"period": "2h", "factors": [1, 3]}]}, 4, [1, 3, 1, 3]),
        # Nine to five in New York is 14:00 to 22:00 UTC.
        ({"business_hours": {"outside": "10%"}, "timezone": "America/New_York"}, 24, [0.1, 0.1, 0.7, 0.7]),
        ({"business_hours": {"from": "18:00", "to": "6:00", "days": ["sun"]}}, 24, [1, 0, 0, 0]),
        ({"spikes": [LAUNCH]}, 5, [1, 3, 5, 3.5, 2]),
        ({"spikes": [{"at": "1h", "factor": 3, "lasting": "30m", "every": "2h"}]}, 4, [1, 2, 1, 2]),
        ({"growth": "100%/h"}, 3, np.array([1, 2, 4]) / np.log(2)),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
def test_patterns_have_their_worked_out_means(fleetcast, pattern, duration, means):
    workload = {"arrivals": {"process": "even", "rate": "1000/h", **pattern}, "input_tokens": 1, "output_tokens": 1}
    hours = duration // len(means)
    series = fleetcast.run(scenario(workload, f"{duration}h", {"interval": f"{hours}h"})).series()
    assert series.requests.values / (1000 * hours) == approx(means, abs=0.002)


def test_on_off_bursts_have_the_variance_of_their_markov_process(fleetcast):
    bursts = {"factor": 1, "between": 0, "lasting": "10s", "gap": "30s"}
    workload = {"arrivals": {"rate": "2/s", "bursts": bursts}, "input_tokens": 1, "output_tokens": 1}
    sent = fleetcast.run(scenario(workload, "5d", {"interval": "5m"})).series().requests.values
    # It is on for a share p = 1/4 of the time, and forgets its state in 7.5 s.
    variance = 150 + 2 * 2**2 * (1 / 4) * (3 / 4) * 7.5 * (300 - 7.5)
    assert (sent.mean(), sent.std()) == approx((150, variance**0.5), rel=0.05)


def test_conversations_keep_the_stated_rate_of_requests(fleetcast):
    conversation = {"turns": {"distribution": "exponential", "mean": 1.5}, "gap": "2s"}
    log = requests(fleetcast, {"arrivals": {"rate": "10/s"}, "conversation": conversation, "shared_prefix": 50}, "1h")
    assert len(log) == approx(36000, rel=0.02)
    assert sorted(set(log.input_tokens))[:3] == [51, 53, 55]


def test_lengths_come_in_pairs_or_by_percentile(fleetcast):
    fleetcast.write("pairs.csv", "num_prefill_tokens,num_decode_tokens\n10,1\n20,2\n")
    paired = {"arrivals": {"rate": "5/s"}, "lengths": "pairs.csv", "input_tokens": None, "output_tokens": None}
    log = requests(fleetcast, paired, "1m")
    assert set(zip(log.input_tokens, log.output_tokens)) == {(10, 1), (20, 2)}
    lengths = {"distribution": "percentiles", "values": {"p0": 100, "p50": 400, "p100": 900}}
    log = requests(fleetcast, {"arrivals": {"rate": "5/s"}, "input_tokens": lengths}, "1h")
    assert np.percentile(log.input_tokens, [0, 25, 50, 75, 100]) == approx([100, 200, 400, 600, 900], rel=0.02)


@pytest.mark.parametrize(
    "workload, message",
    [
        ({"trace": {"file": "log.csv", "where": {"model": "b.2"}}}, "'b.2' as its model; did you mean 'b.1'"),
        ({"trace": {"file": "log.csv", "from": "1h"}}, "leave nothing of the file, which lasts 5s"),
        ({"trace": "rate.csv"}, "goes under `arrivals.curve`"),
        ({"arrivals": {"curve": "log.csv"}}, "goes under `trace`"),
        ({"arrivals": {"curve": "rate.csv", "rate": "1/s"}}, "takes no 'rate'"),
        ({"arrivals": {"rate": "1/s", "growth": "10%"}}, "such as 10%/month"),
        ({"arrivals": {"rate": "1/s", "growth": "100%/s"}}, "at most 1e7 is supported"),
        ({"arrivals": {"rate": "1/s", "spikes": [{"at": "1m", "factor": 2}]}}, "a spike needs `lasting`"),
    ],
    ids=lambda value: value[-20:] if isinstance(value, str) else "",
)
def test_contradictions_are_refused(fleetcast, workload, message):
    fleetcast.write("log.csv", LOG)
    fleetcast.write("rate.csv", "time_s,rps\n0,1\n10,3\n")
    lengths = {} if "trace" in workload else {"input_tokens": 1, "output_tokens": 1}
    assert message in fleetcast.refusal(scenario(workload | lengths))


def figures(times, inputs, outputs, window):
    times = np.sort(times)
    peak = (np.searchsorted(times, times + window) - np.arange(len(times))).max()
    return [len(times), peak, *np.percentile(inputs, [50, 90, 99]), *np.percentile(outputs, [50, 90, 99])]


def fit(fleetcast, path, *arguments):
    fleetcast("trace", path, "--fit", "-o", "fit.yaml", *arguments)
    fitted = yaml.safe_load((fleetcast.directory / "fit.yaml").read_text())
    return scenario(fitted["workloads"]["fitted"], fitted["duration"], {"start": fitted["start"], "seed": 5})


@pytest.mark.parametrize("name", ["azure-2023-conversation.csv", "mooncake-conversation.jsonl"])
def test_a_fit_reproduces_a_published_trace(fleetcast, shared, name):
    path = shared / "data" / "traces" / name
    replica = fleetcast.run(fit(fleetcast, path), "--requests").rows("request_log")
    logs = [requests(fleetcast, {"trace": str(path)}), replica]
    recorded, fitted = (figures(log.arrival.values, log.input_tokens, log.output_tokens, 300) for log in logs)
    assert fitted == approx(recorded, rel=0.1)


def test_a_fit_finds_the_cycles_trend_and_spike_of_three_weeks(fleetcast):
    random = np.random.default_rng(2)
    hours = np.arange(21 * 24 * 12) / 12
    rate = 0.1 * (1 - 0.7 * np.cos(hours / 24 * 2 * np.pi)) * np.where(hours % 168 < 120, 1, 0.3) * 1.2 ** (hours / 730)
    rate[(hours >= 200) & (hours < 202)] *= 4
    times = np.repeat(hours * 3600, random.poisson(rate * 300))
    times += random.uniform(0, 300, len(times))
    inputs, outputs = random.lognormal(6, 1, len(times)).astype(int) + 1, random.integers(1, 99, len(times))
    rows = "".join(f"{1772409600 + at:.3f},{a},{b}\n" for at, a, b in zip(times, inputs, outputs))
    fitted = fit(fleetcast, fleetcast.write("weeks.csv", "timestamp,input_tokens,output_tokens\n" + rows))
    assert float(fitted["workloads"]["main"]["arrivals"]["growth"].split("%")[0]) == approx(20, abs=3)
    log = fleetcast.run(fitted, "--requests").rows("request_log")
    found = figures(log.arrival.values, log.input_tokens, log.output_tokens, 3600)
    assert found == approx(figures(times, inputs, outputs, 3600), rel=0.1)


def test_a_week_of_rates_becomes_a_forecast(fleetcast):
    rows = "".join(f"{1772409600 + 3600 * hour},{2 if hour < 120 else 1}\n" for hour in range(168))
    fitted = fit(fleetcast, fleetcast.write("week.csv", "time,rps\n" + rows), "--growth", "10%/w")
    fitted["workloads"]["main"] |= {"input_tokens": 1, "output_tokens": 1}
    week, year = (
        fleetcast.json("check", fleetcast.scenario(fitted), "--set", f"duration={weeks}w")["requests_per_run"]
        for weeks in (1, 52)
    )
    assert week == approx((120 * 2 + 48) * 3600, rel=0.01)
    assert year == approx(week * (1.1**52 - 1) / 0.1, rel=0.001)
