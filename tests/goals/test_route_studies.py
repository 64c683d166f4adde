"""Routes as users meet them: networks in every form, files, commands and the report."""

import json
import runpy
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from nextbest import InputError, Prior, Route, Study, select
from nextbest.cli import app
from nextbest.study import presentation

LINKS = [
    {"from": tail, "to": head, "minutes": minutes}
    for tail, head, minutes in [("s", "a", 2), ("s", "b", 3), ("a", "b", 0.5), ("a", "t", 4), ("b", "t", 2)]
]
TNTP = """<NUMBER OF NODES> 4\r
<FIRST THRU NODE> 4\r
<NUMBER OF LINKS> 4\r
<END OF METADATA>\r
\r
~ Tail Head Capacity Length FFT B Power ;\r
 1 2 9 1 1 0.15 4 ;\r
 2 3 9 1 1 0.15 4 ;\r
 1 4 9 1 0 0.15 4 ;\r
 4 3 9 1 5.5 0.15 4;\r
"""


@pytest.fixture
def quickly(interpreted, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def answer(line):
    run = CliRunner().invoke(app, [*shlex.split(line), "--json"], catch_exceptions=False)
    return json.loads(run.stdout)


def test_the_example_beats_the_map():
    example = runpy.run_path(Path(__file__).parents[2] / "examples/plan_a_route.py")
    assert example["after"] < example["before"]
    assert example["result"].estimate == pytest.approx(example["after"], rel=0.15)


def test_routes_do_not_pass_through_zones(quickly):
    Path("net.tntp").write_text(TNTP)
    result = Study("net.tntp", goal=Route(1, 3)).result()
    assert (result.options[0].nodes, result.estimate) == (["1", "4", "3"], pytest.approx(5.5))
    assert Study("net.tntp", goal=Route(2, 3)).result().best_id == ["2"]
    Path("cut.tntp").write_text(TNTP.rpartition(" 4 3")[0])
    with pytest.raises(InputError, match="4 links, but has 3"):
        Study("cut.tntp", goal=Route(1, 3))


def test_a_public_network_is_read(quickly, shared_data):
    roads = shared_data / "roads"
    study = Study(roads / "SiouxFalls_net.tntp", goal=Route(1, 20, nodes=roads / "SiouxFalls_node.tntp"))
    assert study.result().estimate == pytest.approx(22)


def test_a_graph_keeps_its_directions_and_its_nodes_in_a_file(quickly):
    networkx = pytest.importorskip("networkx")
    graph = networkx.MultiGraph(networkx.grid_2d_graph(3, 3))
    networkx.set_edge_attributes(graph, 2.0, "weight")
    graph.add_edge((0, 0), (0, 1), weight=0.5)
    result = Study(graph, goal=Route((2, 2), (0, 0)), path="grid.db").result()
    assert result.estimate == pytest.approx(6.5)
    assert result.best[-1]["key"] == 1
    assert Study.open("grid.db").result().options == result.options
    assert Study.open("grid.db").result().best == result.best


def test_the_critical_path_is_the_longest(quickly):
    assert Study(LINKS, goal=Route("s", "t", longest=True)).result().options[0].name == "s → a → t"


def test_an_excluded_link_is_closed_and_an_added_one_open(quickly):
    study = Study(LINKS, goal=Route("s", "t"))
    study.exclude("5")
    assert study.result().best_id == ["1", "4"]
    study.exclude("4")
    assert "No route is left" in repr(study.status())
    study.report("closed.html")
    study.add([{"from": "s", "to": "t", "minutes": 9}])
    assert study.result().best_id == ["6"]


def test_nodes_that_differ_only_in_case_are_pointed_out(quickly):
    result = Study([*LINKS, {"from": "A", "to": "t", "minutes": 1}], goal=Route("s", "t")).result()
    assert "'a' and 'A' are taken to be different" in result.notes[0]


def test_a_negative_estimate_makes_no_cycle(quickly):
    study = Study(LINKS, goal=Route("s", "t", undirected=True), prior=Prior("minutes", 2), noise_sd=0.5)
    study.observe("3", -5)
    assert study.result().best_id == ["1", "3", "5"]
    assert "below 0" in study.result().notes[0]


def test_links_without_nominal_times_have_no_scale_until_one_is_timed(quickly):
    study = Study([link[:2] for link in map(tuple, map(dict.values, LINKS))], goal=Route("s", "t"))
    assert study.result().expected_loss == float("inf")
    study.tell(study.ask(), 500.0)
    assert 500 < study.result().estimate < 1500


def test_a_run_resumes_as_if_unbroken_and_can_stop_by_cost(quickly):
    def timed(link, rng):
        return link["minutes"] * rng.lognormal(0, 0.2)

    given = {"goal": Route("s", "t"), "seed": 4, "policy": "kg"}
    select(timed, LINKS, budget=5, path="run.db", **given)
    assert select(timed, LINKS, budget=9, path="run.db", **given) == select(timed, LINKS, budget=9, **given)
    stopped = select(timed, LINKS, goal=Route("s", "t"), noise_sd=0.5, observation_cost=0.02, seed=1)
    assert stopped.stop_reason == "not worth the cost"


def test_the_commands_lead_to_a_report_with_a_map(quickly):
    Path("links.csv").write_text("From;To;Travel time (min)\n007;<b>;1,5\n<b>;9;1\n9;007;4\n")
    Path("nodes.csv").write_text("node,x,y\n007,0,0\n<b>,1,1\n9,2,0\n")
    answer("new r.db links.csv --route 007 9 --undirected --nodes nodes.csv --noise-sd 0 --seed 1")
    assert answer("status r.db")["best"] == ["1", "2"]
    answer("tell r.db --id 3 0.1")
    answer("ask r.db -n 2")
    status = answer("status r.db")
    assert (status["best"], status["estimate"], status["options"][0]["nodes"]) == (["3"], 0.1, ["007", "9"])
    page = Study.open("r.db").report("r.html").read_text()
    assert "chosen route" in page
    assert "007 → &lt;b&gt; → 9" in page


@pytest.mark.parametrize(
    ("links", "keywords", "message"),
    [
        (LINKS, {"goal": Route("s", "x")}, "No link starts or ends at the node 'x'"),
        (LINKS, {"goal": Route("s", "s")}, "two different nodes"),
        (LINKS, {"goal": Route("t", "s")}, "against the direction"),
        ([("s", "a"), ("b", "t")], {}, "no link joins"),
        (LINKS, {"goal": Route("s", "t", longest=True, undirected=True)}, "without a cycle"),
        ([{"x": 1, "y": 2}], {}, "'from' and 'to'"),
        ([*LINKS, {"from": "s", "to": None, "minutes": 1}], {}, "'to' is blank"),
        ([("s", "t", -1)], {}, "cannot be below 0"),
        (5, {}, "is not a link"),
        (LINKS, {"policy": "ocba"}, "Use one of auto, kg"),
        (LINKS, {"confidence": 0.9, "tolerance": 1}, "takes no confidence"),
        (LINKS, {"features": ["minutes"]}, "takes no features"),
        (LINKS, {"goal": Route("s", "t", nodes={"z": (0, 0)})}, "other nodes"),
    ],
)
def test_a_mistake_names_its_cause(quickly, links, keywords, message):
    with pytest.raises(InputError, match=message):
        Study(links, **{"goal": Route("s", "t")} | keywords)


def test_a_negative_time_is_refused_unless_the_noise_is_given(quickly):
    with pytest.raises(InputError, match="cannot be negative"):
        Study(LINKS, goal=Route("s", "t")).observe("1", -5)
    result = select(lambda link, rng: link["minutes"] - 1, LINKS, goal=Route("s", "t"), policy="equal", budget=5)
    assert {failure.id for failure in result.failures} == {"3"}


@pytest.mark.parametrize(("noise_sd", "reading"), [(None, 0), (0, 0), (0.5, -5), (1, 1), (3, -5), (10, -5)])
def test_a_reading_near_zero_does_not_drag_the_other_links_down(quickly, noise_sd, reading):
    study = Study([("s", "a", 12), ("a", "t", 9)], goal=Route("s", "t"), noise_sd=noise_sd)
    study.observe(("s", "a", 12), reading)
    assert 7 < study.result().chosen[1].estimate < 9


def test_new_says_how_it_read_a_network(quickly):
    Path("links.csv").write_text("from,to,km,time_s\ns,a,1,60\na,t,2,90\nA,t,2,90\n")
    text = CliRunner().invoke(app, shlex.split("new a.db links.csv --route s t")).stdout
    for part in ("3 links", "route from s to t", "column 'time_s'", "--prior-mean COLUMN", "'a' and 'A'", "-n 2 "):
        assert part in text
    assert answer("new b.db links.csv --route s t --prior-mean KM")["columns"]["km"] == "nominal time"
    study = Study.open("a.db")
    study.ask(2)
    assert "(1: s → a)" in " ".join(repr(study.status()).split())


def test_a_road_network_needs_a_route_and_its_sheet_shows_only_the_link(quickly):
    Path("net.tntp").write_text(TNTP)
    with pytest.raises(InputError, match="--route FROM TO"):
        Study("net.tntp")
    Study("net.tntp", goal=Route(1, 3)).ask(1, out="survey.csv")
    assert "trial,id,from,to,free_flow_time,replicate," in Path("survey.csv").read_text()


def test_the_chances_of_the_routes_add_up_and_a_long_one_is_shortened(quickly):
    result = Study([(node, node + 1, time) for node in range(12) for time in (10, 10.1)], goal=Route(0, 12)).result()
    assert presentation.option_cells(result)[-1][0] == "other routes"
    assert "3 → (5 more) → 9" in presentation.headline(result, presentation.NODES)


def streets(column, *cells):
    ends = [("a", "b", 12), ("b", "d", 9), ("d", "a", 1)]
    return [{"from": a, "to": b, "minutes": time, column: cell} for (a, b, time), cell in zip(ends, cells, strict=True)]


@pytest.mark.parametrize(
    ("column", "cell", "undirected", "time"),
    [
        ("two_way", "no", True, 21),
        ("two_way", None, True, 1),
        ("oneway", "Yes", True, 21),
        ("one way", True, True, 21),
        ("one_way", "no", False, 1),
        ("one_way", "", False, 21),
    ],
)
def test_a_filled_cell_says_which_ways_a_link_goes(quickly, column, cell, undirected, time):
    study = Study(streets(column, None, None, cell), goal=Route("a", "d", undirected=undirected))
    assert study.result().estimate == pytest.approx(time)


def test_a_direction_that_is_neither_yes_nor_no_is_refused(quickly):
    with pytest.raises(InputError, match=r"'-1' in column 'oneway'.*neither yes nor no"):
        Study(streets("oneway", "no", "yes", "-1"), goal=Route("a", "d"))


def test_a_street_listed_in_both_directions_keeps_the_time_of_each(quickly):
    rows = [*streets("oneway", True, True, False), {"from": "a", "to": "d", "minutes": 5, "oneway": False}]
    graph = pytest.importorskip("networkx").MultiDiGraph([(row["from"], row["to"], row) for row in rows])
    for network in (rows, graph):
        assert Study(network, goal=Route("a", "d")).result().estimate == pytest.approx(5)
    graph.remove_edge("a", "d")
    assert Study(graph, goal=Route("a", "d")).result().estimate == pytest.approx(21)


def test_links_are_not_merged_when_their_starts_count_the_rows():
    rows = [{"from": node, "to": 100 + node % 3, "minutes": 2, "timed": 2.5 + node} for node in range(1, 31)]
    with pytest.raises(InputError, match="Add a column 'id'"):
        Study(rows, goal=Route(1, 101), value="timed")
    named = [row | {"id": f"L{row['from']}"} for row in rows]
    assert Study(named, goal=Route(1, 101), value="timed").result().best_id == ["L1"]


def test_a_geometry_is_stored_as_its_text(tmp_path):
    class Line:
        wkt = "LINESTRING (0 0, 1 1)"

    Study([link | {"geometry": Line()} for link in LINKS], goal=Route("s", "t"), path=tmp_path / "trip.db")
    assert {link["geometry"] for link in Study.open(tmp_path / "trip.db").result().best} == {Line.wkt}


def test_links_that_lead_nowhere_are_not_timed(quickly):
    study = Study(LINKS, goal=Route("s", "t"), policy="equal")
    study.exclude("5")
    assert {trial.alternative_id for trial in study.ask(6, preview=True)} == {"1", "4"}
    study.exclude("4")
    status = study.status()
    assert (study.ask(2), status.result.probability_best, status.result.stop_reason) == ([], 0, "exhausted")
    assert "probability" not in repr(status)
    with pytest.raises(InputError, match="No route is left"):
        study.ask()


def test_a_run_ends_when_failures_leave_no_route(quickly):
    chain = [("s", "a", 2), ("a", "t", 2)]
    result = select(lambda link, rng: 2 / (link[0] == "s"), chain, goal=Route("s", "t"), policy="equal", budget=40)
    assert (result.n_failed, result.stop_reason) == (5, "failures")
    assert result.n_observations <= 5


def test_a_link_of_no_nominal_time_is_as_uncertain_as_its_timings(quickly):
    study = Study([("a", "d", 0)], goal=Route("a", "d"))
    study.observe(("a", "d", 0), 5)
    study.observe(("a", "d", 0), 30)
    assert study.result().estimate == pytest.approx(17.5)
    assert study.campaign.new_search().belief.variance[0] == pytest.approx(12.5**2)


def test_a_route_over_exact_times_that_disagree_is_not_exact(quickly):
    study = Study([("s", "a", 2), ("a", "t", 2)], goal=Route("s", "t"), noise_sd=0)
    for link, time in ((("s", "a", 2), 1), (("s", "a", 2), 5), (("a", "t", 2), 2)):
        study.observe(link, time)
    assert study.result().interval == pytest.approx((3, 7))


def test_the_rivals_are_the_routes_likeliest_to_be_best(quickly, monkeypatch):
    """Five detours are near, but known to be longer. Each of two others wins half the time, and so both a quarter."""
    monkeypatch.setattr("nextbest.goals.route_aim._MOST_DRAWS", 1000)
    links = [("s", "a"), ("a", "t"), ("s", "a"), ("a", "t"), *[("s", "t")] * 5]
    prior = Prior([10, 10, 10.02, 10.02, *[20.01] * 5], [1e-6, 1e-6, 2, 2, *[1e-6] * 5])
    options = Study(links, goal=Route("s", "t"), prior=prior, noise_sd=1).result().options
    assert {tuple(option.ids) for option in options[1:4]} == {("0", "3"), ("2", "1"), ("2", "3")}
    assert [option.probability_best for option in options[:4]] == pytest.approx([0.25] * 4, abs=0.05)


def test_links_of_one_road_are_not_taken_for_replicates(interpreted):
    roads = [("A1", "s", "a", 1), ("A1", "a", "t", 1), ("B", "s", "b", 4), ("C", "b", "t", 4)]
    rows = [dict(zip(("id", "from", "to", "minutes"), road, strict=True)) for road in roads]
    for keywords in ({}, {"features": []}):
        with pytest.raises(InputError, match="share the id 'A1'"):
            Study(rows, goal=Route("s", "t"), **keywords)
    with pytest.raises(InputError, match="share the id 'A1'"):
        Study([*rows[2:], rows[2] | {"id": "D"}], goal=Route("s", "t"), features=[]).add(rows[:2])
    assert Study(rows, goal=Route("s", "t"), ignore=["id"]).result().options[0].nodes == ["s", "a", "t"]


def test_links_are_added_in_the_form_of_the_first_ones(interpreted, tmp_path):
    (tmp_path / "old_net.tntp").write_text("1 2 900 1 5 ;\n2 3 900 1 5 ;\n")
    (tmp_path / "new_net.tntp").write_text("<NUMBER OF LINKS> 1\n1 3 900 1 7 ;\n")
    study = Study(tmp_path / "old_net.tntp", goal=Route(1, 3))
    assert study.add(tmp_path / "new_net.tntp") == study.result().best_id == ["3"]
    graph = pytest.importorskip("networkx").Graph
    study = Study(graph([(1, 2, {"weight": 5}), (2, 3, {"weight": 5})]), goal=Route(1, 3))
    assert study.add(graph([(3, 1, {"weight": 7})])) == study.result().best_id == ["3"]


def test_a_node_has_one_position():
    nodes = [{"node": "s", "x": x, "y": 0} for x in (1, 2)]
    with pytest.raises(InputError, match="'s' has two positions"):
        Study([("s", "t"), ("s", "t")], goal=Route("s", "t", nodes=nodes))
