"""The Python package's plots hold the figures that they should. tools/test-delivery runs this."""

import fleetcast as package
import matplotlib.pyplot as plt
import numpy as np
import pytest
from conftest import PROGRAM
from pages import AWKWARD, awkward, old_file, swept
from pytest import approx


@pytest.fixture(autouse=True)
def surroundings(monkeypatch):
    monkeypatch.setenv("FLEETCAST", PROGRAM)
    plt.switch_backend("agg")
    yield
    plt.close("all")


def test_the_plots_of_an_old_file(fleetcast, root):
    results = package.open(old_file(fleetcast, root))
    assert [bar.get_width() for bar in package.plot.bill(results).axes[0].patches] == [12, 6]
    assert sum(bar.get_width() for bar in package.plot.gpu_time(results, ["two"]).axes[0].patches) == approx(4)
    assert [list(line.get_ydata()) for line in package.plot.over_time(results).axes[2].lines] == [[3, 3], [6, 6]]
    assert not package.plot.breaches(results).axes[0].patches
    assert [text.xy for text in package.plot.frontier(results).axes[0].texts] == [(6, 1), (12, 1)]


@pytest.mark.filterwarnings("ignore:Glyph")
def test_names_are_text(fleetcast):
    results = package.open(fleetcast.run(awkward()).path)
    assert list(results.frame("leases").strategy.unique()) == AWKWARD
    figure = package.plot.latency(results)
    figure.savefig(fleetcast.directory / "latency.png", dpi=20)
    assert len(figure.axes[0].get_legend().texts) == len(AWKWARD)


def test_a_heat_map_has_the_costs_and_marks_the_miss(fleetcast):
    results = package.open(fleetcast.run(swept()).path)
    axes = package.plot.heatmap(results, "replicas", "rate").axes[0]
    assert np.allclose(axes.images[0].get_array(), [[0.6, 1.2, 1.8]] * 2)
    assert axes.collections[0].get_offsets().tolist() == [[0, 1]]
    with pytest.raises(package.FleetcastError, match="the axes of this file are: rate, replicas"):
        package.plot.heatmap(results, "replicas", "target")
