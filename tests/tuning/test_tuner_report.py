import numpy as np

from nextbest import Tuner


def test_the_page_leads_with_the_recommendation_and_its_warning(tmp_path):
    tuner = Tuner(30, {"<b>$dose$": (0, 4)}, step=1, seed=1)
    for x in (0, 1, 2, 3, 4, 4, 2):
        tuner.observe([x], 12 * x - x * x + 0.1 * (-1) ** x)
    tuner.retract(7)
    page = tuner.report(tmp_path / "page.html").read_text("utf-8")
    order = ["Best known setting: &lt;b&gt;$dose$ 4", "above the upper bound", "The fitted response"]
    order += ["The inputs over time", "Where the peak probably is", "6 of 30 periods begun", "retracted"]
    places = list(map(page.index, order))
    assert places == sorted(places)
    assert "<b>" not in page


def test_charts_of_pricing_show_profit():
    tuner = Tuner(30, (2, 9), unit_cost=1, seed=1)
    for price, demand in ((3, 70), (5, 52), (7, 29), (8, 21)):
        tuner.observe(price, demand)
    charts = tuner.charts()
    assert list(charts) == ["curve", "inputs", "outputs"]
    lines = {line.get_label(): line for line in charts["curve"].axes[0].lines}
    assert lines["results"].get_ydata().tolist() == [140, 208, 174, 147]
    assert lines["fit"].get_ydata().tolist() == tuner.curve().mean.tolist()


def test_with_several_inputs_results_are_shifted_onto_each_curve():
    tuner = Tuner(30, [(0, 4), (0, 4)], seed=1)
    for a in range(5):
        for b in range(5):
            tuner.observe((a, b), -((a - 1) ** 2) - (b - 3) ** 2)
    results = next(line for line in tuner.charts()["curve-0"].axes[0].lines if line.get_label() == "results")
    np.testing.assert_allclose(results.get_ydata(), -((results.get_xdata() - 1) ** 2), atol=0.01)


def test_without_results_nothing_is_recommended(tmp_path):
    tuner = Tuner(30, (0, 1))
    assert tuner.charts() == {}
    tuner.ask()
    assert list(tuner.charts()) == ["inputs"]
    assert "No results yet" in tuner.report(tmp_path / "page.html").read_text("utf-8")
