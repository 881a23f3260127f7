"""A monthly cost that is scaled up from a broken period of the work gets a warning."""

import pytest
from rig import scenario, steady


def warnings(fleetcast, workload, duration, **top):
    return fleetcast("check", fleetcast.scenario(scenario(workload, duration, top))).stderr


@pytest.mark.parametrize(
    "every, duration, burn_in, expected",
    [
        ("30d", "7d", "0s", "329% too many"),  # 1 for 7/30
        ("7d", "14d", "2d", "42% too few"),  # 1 for 12/7
        ("7d", "16d", "2d", None),
        ("1d", "30.5d", "0s", None),  # 31 for 30.5
    ],
)
def test_jobs(fleetcast, every, duration, burn_in, expected):
    job = {"kind": "batch", "work": "1h", "deadline": "8h", "every": every}
    text = warnings(fleetcast, job, duration, burn_in=burn_in)
    assert expected in text if expected else "monthly" not in text


@pytest.mark.parametrize(
    "duration, burn_in, expected",
    [
        ("12d", "0s", "17% busier"),  # 10 of 12 days, for 5 of 7
        ("14d", "5d", "22% quieter"),  # 5 of 9
        ("16d", "2d", None),
        ("29d", "0s", None),  # 21 of 29
    ],
)
def test_working_weeks(fleetcast, duration, burn_in, expected):
    workload = steady("1/min")
    workload["arrivals"]["weekly"] = [1, 1, 1, 1, 1, 0, 0]
    text = warnings(fleetcast, workload, duration, burn_in=burn_in)
    assert expected in text if expected else "monthly" not in text
