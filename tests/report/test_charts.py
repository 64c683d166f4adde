import subprocess
import sys

import matplotlib
import pytest
from matplotlib.figure import Figure

from nextbest import Study


@pytest.fixture
def study(measured):
    means = {"$5 & $10": 1.0, "東京": 1.1, "c": 0.9}
    return measured(Study(list(means), seed=1), means, sd=0.5)


@pytest.mark.filterwarnings("error")
def test_charts_show_in_a_notebook_whatever_the_users_style(study):
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        before = dict.copy(matplotlib.rcParams)
        charts = study.charts()
        svg = charts["contenders"]._repr_svg_()
        assert dict.copy(matplotlib.rcParams) == before
    assert list(charts) == ["contenders", "effort", "loss", "results"]
    assert all(isinstance(chart, Figure) and chart.canvas.manager is None for chart in charts.values())
    assert ">$5 &amp; $10</text>" in svg
    assert ">東京</text>" in svg


def test_charts_plot_the_studys_own_figures(study):
    result, charts = study.result(), study.charts()
    assert charts["contenders"].axes[0].lines[0].get_xdata() == [result.estimate]
    assert list(charts["loss"].axes[0].lines[0].get_xydata()[-1]) == [result.n_observations, result.expected_loss]
    dots = [value for line in charts["results"].axes[0].lines for value in line.get_ydata()]
    assert sorted(dots) == sorted(trial.value for trial in study.trials())


def test_drawing_libraries_load_only_for_a_report():
    code = (
        "import sys, nextbest.cli, nextbest.study.study, nextbest.report.destination\n"
        "print('matplotlib' in sys.modules, 'jinja2' in sys.modules)\n"
        "import nextbest.report.contents\n"
        "print('matplotlib.pyplot' in sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.split() == ["False"] * 3
