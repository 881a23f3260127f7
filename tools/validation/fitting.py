"""Fits the catalog's constants to measured runs.

A run's constants are a product: one value for all hardware, a factor for its accelerator's architecture, one for
its engine, and one for each year of that engine's age. Only a few constants have such factors, and each factor is
pulled towards 1, so an architecture or an engine with few runs stays near the rest. Factors for each vendor, and for
how fast each architecture's software improves, did not help on held-out runs.

Simulating every run is slow, so the fit works on a stand-in. A time is nearly a sum of terms, each proportional to
an overhead or inversely so to an efficiency. The scorer measures each term's share at the current constants, by
moving one constant at a time; `solve` finds the best constants for those sums, by Gauss-Newton on logarithms and
with a loss that forgives outliers; and `fit` repeats the two. A held-out fit is one more `solve`, on the same
shares, without the runs that are held out.
"""
from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from validation.runs import THROUGHPUT, TTFT, Json, Run, Scorer, catalog_section, setup_weights

Vector = NDArray[np.float64]

# Where the fit starts, and what it is pulled towards; times are in seconds.
START = {
    "memory_efficiency": 0.8, "kv_efficiency": 0.7, "fp8_kv_efficiency": 0.7, "compute_efficiency": 0.9,
    "quantized_efficiency": 0.6, "expert_efficiency": 0.6, "widened_expert_efficiency": 0.5,
    "attention_efficiency": 0.6, "link_efficiency": 0.5, "expert_spread": 0.8, "layer_overhead": 40e-6,
    "expert_layer_overhead": 30e-6, "sequence_overhead": 15e-6, "link_latency": 2e-6, "prefill_floor": 600e-6,
    "front_end": 10e-3, "front_end_per_token": 2e-6, "block_scale_efficiency": 0.8, "fp4_efficiency": 1,
    "int4_efficiency": 1, "wide_fp8_kv_efficiency": 1, "latent_kv_efficiency": 1, "pcie_efficiency": 0.5,
    "latent_overhead": 0.7, "index_overhead": 1, "state_overhead": 0.3, "block_scale_overhead": 0.4,
    "expert_imbalance": 0.1, "expert_half_width": 100, "step_overhead": 300e-6, "prompt_overhead": 500e-6,
    "pcie_latency": 10e-6, "exchange_overhead": 30e-6, "shared_expert_overhead": 0.3, "draft_overhead": 500e-6,
}
BY_AGE = ("layer_overhead", "expert_layer_overhead", "sequence_overhead", "expert_efficiency")
BY_ENGINE = (*BY_AGE, "fp8_kv_efficiency", "quantized_efficiency")
BY_ARCHITECTURE = (*BY_ENGINE, "memory_efficiency", "kv_efficiency", "widened_expert_efficiency",
                   "attention_efficiency", "link_efficiency", "latent_overhead", "prefill_floor", "int4_efficiency")

COMMON, AGE = "generic", "a-year-older"
REFERENCE_ENGINE = "vllm"
# Standard deviations, in logarithms: of a common value about its start, of a factor, and of a setup's error.
COMMON_SPREAD, FACTOR_SPREAD, USUAL_ERROR = 0.7, 0.35, 0.06
OUTLIER = 0.15  # the error at which a run has half its say
TTFT_WEIGHT = 0.1
FEW_RUNS = 4  # a setup with this many has half the weight of one with very many
ITERATIONS, SOLVER_STEPS = 3, 15
NUDGE = 0.8  # whole steps make the predictions jagged, so a constant is moved far


@dataclass
class Shares:
    """One row for each measured figure of each run. A throughput is turned into a time."""
    run: NDArray[np.int64]
    figure: NDArray[np.int64]
    error: Vector  # the logarithm of predicted over measured
    shares: Vector  # by constant
    at: Vector  # the logarithms of the constants that these hold for


class Fitter:
    def __init__(self, scorer: Scorer, runs: list[Run]) -> None:
        self.scorer, self.runs, self.constants = scorer, runs, scorer.constants()
        names = [constant["name"] for constant in self.constants]
        self.start = np.log([START[name] for name in names])
        self.limit = np.log([0.97 * constant["max"] for constant in self.constants])  # a calibration can move it
        self.power = np.array([-1.0 if name.endswith("efficiency") else 1.0 for name in names])
        accelerators, engines = catalog_section("accelerators"), catalog_section("engines")
        sets = [accelerators[run.row["gpu"]]["constants"] for run in runs]
        self.sets = sorted({entry["constants"] for entry in accelerators.values()} - {COMMON})
        self.engines = [name for name in engines if name != REFERENCE_ENGINE]
        # A parameter is an owner's factor on one constant, and `exposure` is its power in each run.
        owners = [(COMMON, names, [1.0] * len(runs))]
        owners += [(name, list(BY_ARCHITECTURE), [float(own == name) for own in sets]) for name in self.sets]
        owners += [(name, list(BY_ENGINE), [float(run.row["engine"] == name) for run in runs]) for name in self.engines]
        owners += [(AGE, list(BY_AGE), [years_old(run, engines) for run in runs])]
        self.owner = np.array([owner for owner, own, _ in owners for _ in own])
        self.constant = np.array([names.index(name) for _, own, _ in owners for name in own])
        exposure = np.array([powers for _, own, powers in owners for _ in own]).T
        # Runs of one architecture, engine and age have the same constants, and are worked on together.
        self.exposure, self.cohort = np.unique(exposure, axis=0, return_inverse=True)
        self.spread = np.where(self.owner == COMMON, COMMON_SPREAD, FACTOR_SPREAD)
        self.acts_on = np.eye(len(names))[self.constant]

    def factors(self, parameters: Vector, owner: str) -> Vector:
        return np.asarray((parameters * (self.owner == owner)) @ self.acts_on)

    def catalog(self, parameters: Vector) -> Json:
        """The sections that hold these parameters, at the digits that are shipped."""
        def values(name: str) -> Json:
            own = self.factors(parameters, name) if name != COMMON else np.zeros_like(self.start)
            logs = np.minimum(self.start + self.factors(parameters, COMMON) + own, self.limit)
            return {constant["name"]: f"{significant(1e6 * value)}us" if constant["is_time"] else significant(value)
                    for constant, value in zip(self.constants, np.exp(logs))}

        def adjustment(name: str) -> Json:
            return {self.constants[self.constant[i]]["name"]: significant(np.exp(parameters[i]))
                    for i in np.flatnonzero(self.owner == name)}

        return {"constants": {name: values(name) for name in [COMMON, *self.sets]},
                "adjustments": {name: adjustment(name) for name in [*self.engines, AGE]}}

    def measure(self, parameters: Vector) -> Shares:
        answers = self.scorer.predict([run.request for run in self.runs], self.catalog(parameters), NUDGE)
        rows = []
        for index, (run, answer) in enumerate(zip(self.runs, answers)):
            for figure in (THROUGHPUT,) if run.is_burst else (run.tpot_figure, TTFT, THROUGHPUT):
                measured, sign = run.measured(figure), -1 if figure == THROUGHPUT else 1
                if measured and "refused" not in answer:
                    ratios = np.array([ratios[figure] for ratios in answer["ratios"]]) ** sign
                    rows.append((index, figure, sign * np.log(answer["figures"][figure] / measured),
                                 (ratios - 1) / (NUDGE ** self.power - 1), np.log(answer["constants"])))
        return Shares(*(np.array(column) for column in zip(*rows)))

    def weights(self, shares: Shares, fitted: list[bool]) -> Vector:
        """A run's TPOT and throughput say much the same, so they share its weight."""
        is_ttft = shares.figure == TTFT
        sharing = np.bincount(shares.run[~is_ttft], minlength=len(self.runs))[shares.run]
        of_run = np.array(fitted) / (1 / np.array(setup_weights(self.runs)) + FEW_RUNS)
        return np.asarray(of_run[shares.run] * np.where(is_ttft, TTFT_WEIGHT, 1 / np.maximum(sharing, 1)))

    def errors(self, shares: Shares, parameters: Vector) -> tuple[Vector, Vector]:
        """The stand-in's errors, and their slopes in the logarithm of each constant."""
        logs = np.minimum(self.start + (self.exposure * parameters) @ self.acts_on, self.limit)
        logs = logs[self.cohort[shares.run]]
        terms = shares.shares * np.exp(self.power * (logs - shares.at))
        total = np.maximum(1 + (terms - shares.shares).sum(axis=1), 0.2)
        return shares.error + np.log(total), terms * self.power / total[:, None]

    def solve(self, shares: Shares, parameters: Vector, fitted: list[bool]) -> Vector:
        """Iteratively reweighted least squares, for Cauchy's loss: a run on a broken kernel says little of the rest."""
        weights = self.weights(shares, fitted)
        # Each set of constants, as a row that sums its parameters. One that passes its limit is held there.
        sums = np.vstack([self.acts_on.T * np.isin(self.owner, [COMMON, name]) for name in [COMMON, *self.sets]])
        room = np.tile(self.limit - self.start, len(self.sets) + 1)
        cohorts = [np.flatnonzero(self.cohort[shares.run] == cohort) for cohort in range(len(self.exposure))]
        for _ in range(SOLVER_STEPS):
            errors, slopes = self.errors(shares, parameters)
            scaled = slopes.T * (weights / (1 + (errors / OUTLIER) ** 2) / USUAL_ERROR ** 2)
            beyond = sums @ parameters - room
            walls = 1e4 * sums.T * (beyond > 0)
            curvature = np.diag(self.spread ** -2.0) + walls @ sums
            gradient = parameters / self.spread ** 2 + walls @ beyond
            for rows, powers in zip(cohorts, self.exposure):
                by_constant = scaled[:, rows] @ slopes[rows]
                curvature += by_constant[np.ix_(self.constant, self.constant)] * np.outer(powers, powers)
                gradient += (scaled[:, rows] @ errors[rows])[self.constant] * powers
            parameters = parameters - np.clip(np.linalg.solve(curvature, gradient), -0.3, 0.3)
        return parameters

    def fit(self) -> tuple[Vector, Shares]:
        parameters = np.zeros(len(self.owner))
        for _ in range(ITERATIONS):
            shares = self.measure(parameters)
            parameters = self.solve(shares, parameters, [True] * len(self.runs))
        return parameters, shares


def significant(value: float) -> float:
    return float(f"{value:.3g}")


def years_old(run: Run, engines: Json) -> float:
    def numbers(version: str) -> list[int]:
        return [int(part) for part in re.findall(r"\d+", version)]

    versions = engines[run.row["engine"]]["versions"]
    days = [date.fromisoformat(f"{version['released']}-01") for version in versions.values()]
    own = [day for name, day in zip(versions, days) if numbers(name) <= numbers(run.request["engine"]["version"])]
    return (days[-1] - (own[-1] if own else days[0])).days / 365
