"""Replays what the user has recorded: a long table, a wide table or a study."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from nextbest.comparing.setting import Setting
from nextbest.comparing.worlds import Scenario, resampled
from nextbest.errors import InputError
from nextbest.numerics.arrays import Floats, Ints
from nextbest.prior import Prior
from nextbest.study import checks
from nextbest.study.alternatives import Listed, Rows
from nextbest.study.campaign import Campaign
from nextbest.study.display import counted, some
from nextbest.study.kinds import kind_of
from nextbest.study.problem import Problem
from nextbest.study.study import Study
from nextbest.tables import Candidates, is_table, read_table, read_wide
from nextbest.tables.sources import as_names, is_path

_SQLITE = b"SQLite format 3\0"
_NOT_INHERITED = ("policy", "seed", "confidence", "observation_cost", "common_random_numbers")
_FEW_RESULTS, _NAMED = 10, 6


def recorded(source: Any, designs: Any, keywords: dict[str, Any]) -> Setting:
    if isinstance(source, Study) or _is_study_file(source):
        if designs is not None:
            raise InputError("A study has alternatives of its own. Leave out alternatives=.")
        with nullcontext(source) if isinstance(source, Study) else Study.open(source) as study:
            return _of_study(study.campaign, keywords)
    problem = Problem.of(keywords)
    read = source if isinstance(source, Candidates) else _read(source, designs, problem)
    owners, values = np.array(read.results, float).reshape(-1, 2).T
    rows = None if read.replications is None else np.array(read.replications)
    return _replayed(problem, problem.read(read)[0], owners.astype(np.int64), values, rows, list(read.notes))


def _is_study_file(source: Any) -> bool:
    try:
        with Path(source).expanduser().open("rb") as file:
            return file.read(len(_SQLITE)) == _SQLITE
    except (OSError, TypeError, ValueError):
        return False


def _read(source: Any, designs: Any, problem: Problem) -> Candidates:
    if not is_table(source):
        if not isinstance(source, list | tuple | np.ndarray) or checks.as_array("The problem", source).ndim != 2:
            raise InputError(
                f"The problem is of type {type(source).__name__}. Give a standard problem's name, a Prior, "
                "a list of true means, a table of results or a study."
            )
        source = [{str(column): value for column, value in enumerate(row)} for row in np.array(source, float).tolist()]
    if problem.value is not None:
        if designs is not None:
            raise InputError("With value=, the table's own rows are the alternatives. Leave out alternatives=.")
        return problem.read_table(source)
    advice = "If each row is one result, name their column with value= (--value)."
    if problem.id is not None and designs is None:
        raise InputError(f"id= is given, but no column of results. {advice}")
    sheet = problem.sheet
    if problem.ignore:
        table, sheet = read_table(source, sheet=sheet, expect=problem.ignore), None
        ignored = set(map(table.find, as_names(problem.ignore)))
        source = replace(table, columns={name: cells for name, cells in table.columns.items() if name not in ignored})
    try:
        read = read_wide(source, sheet=sheet, designs=designs, id=problem.id)
    except InputError as error:
        if is_path(source) and not Path(source).expanduser().is_file():
            raise
        raise InputError(f"{error} Each column that ignore= does not name is an alternative. {advice}") from None
    if len(read.ids) < 2:
        raise InputError(f"Only the column {read.ids[0]!r} holds results, so there is nothing to compare. {advice}")
    taken = f"Each column is taken to be an alternative: {some(read.ids, _NAMED)}. {advice}"
    return replace(read, notes=[taken, *read.notes])


def _of_study(campaign: Campaign, keywords: dict[str, Any]) -> Setting:
    with campaign.lock:
        ledger, alternatives = campaign.catch_up(), campaign.alternatives
        owners, values = np.array(ledger.alternative)[ledger.told], np.array(ledger.value)[ledger.told]
        kept = ~ledger.flags(ledger.excluded)[owners]
    own = vars(campaign.problem)
    problem = Problem.of({name: own[name] for name in own if name not in _NOT_INHERITED} | keywords)
    return _replayed(problem, alternatives, owners[kept], values[kept], None, [])


def _replayed(
    problem: Problem, alternatives: Listed, owners: Ints, values: Floats, rows: Ints | None, notes: list[str]
) -> Setting:
    """`rows` says which results are of one replication, if that is known."""
    distinct, first = np.unique(values, return_index=True)
    for value, place in zip(distinct.tolist(), first.tolist(), strict=True):
        if refusal := problem.refusal(value):
            raise InputError(f"A result of {alternatives.id(int(owners[place]))!r}: {refusal}.")
    measured, owners = np.unique(owners, return_inverse=True)
    if len(measured) < 2:
        raise InputError(f"The record has results for {counted(len(measured), 'alternative')}. It needs two or more.")
    if len(measured) < len(alternatives):
        notes.append(f"Left out, having no result: {counted(len(alternatives) - len(measured), 'alternative')}.")
        problem, alternatives = _only(problem, alternatives, measured)
        try:
            if kind := kind_of(problem.goal):
                kind.parts(problem, alternatives)
        except InputError:
            raise InputError(f"{notes[-1]} The goal needs them. Record a result of each before replaying.") from None
    size, counts = len(measured), np.bincount(owners)
    if rows is not None and problem.common_random_numbers is None:
        problem = replace(problem, common_random_numbers=problem.shares_streams)
    shares_rows = bool(rows is not None and problem.common_random_numbers)
    if shares_rows and rows is not None and len(values) < size * len(np.unique(rows)):
        notes.append("Some rows lack results, so each alternative's are drawn independently of the others'.")
        shares_rows = False
    if counts.max() == 1 and problem.outcome != "real":
        raise InputError(f"One {problem.outcome} result of each alternative says too little to replay. Give more.")
    if counts.max() == 1 and problem.noise_sd is None:
        notes.append("No alternative has a second result, so results are taken as exact. Give noise_sd to add noise.")
        problem = replace(problem, noise_sd=0.0)
    elif counts.max() > 1 and np.median(counts) < _FEW_RESULTS:
        notes.append(
            f"Half of the alternatives have {np.median(counts):.0f} or fewer results. Their averages, which are taken "
            "as the truth, overstate the differences, and resampling so few understates the noise."
        )
    elif counts.min() == 1 < counts.max():
        lone = np.flatnonzero(counts == 1)
        notes.append(f"Only one result for {counted(len(lone), 'alternative')}, such as {alternatives.id(lone[0])!r}.")
    scenario = resampled(size, owners, values, shares_rows)
    if problem.outcome == "real":
        scenario = _with_simulated_noise(scenario, problem, alternatives, counts)
    return Setting(problem, alternatives, scenario, f"{len(values):,} recorded results", notes, len(values))


def _with_simulated_noise(scenario: Scenario, problem: Problem, alternatives: Listed, counts: Ints) -> Scenario:
    """A single result has no noise to resample, so it gets the given or the pooled one. An exact one gets none."""
    if problem.noise_sd is None:
        deviations = scenario.recorded - np.repeat(scenario.means(np.zeros(0)), counts)
        sd = np.full(len(counts), np.sqrt((deviations**2).sum() / (counts - 1).sum()))
    else:
        sd = checks.per_alternative("noise_sd", problem.noise_sd, alternatives, least=0)
    is_resampled = (counts > 1) & (sd > 0)
    values, starts = scenario.recorded[np.repeat(is_resampled, counts)], np.append(0, (counts * is_resampled).cumsum())
    return replace(scenario, noise_sd=lambda uniforms: sd, recorded=values, starts=starts)


def _only(problem: Problem, alternatives: Listed, kept: Ints) -> tuple[Problem, Listed]:
    def part(name: str, value: Any) -> Any:
        is_shared = value is None or isinstance(value, str) or not np.ndim(value)
        return value if is_shared else checks.per_alternative(name, value, alternatives)[kept]

    if (prior := problem.prior) is not None:
        covariance = prior.covariance
        if np.shape(covariance) == (len(alternatives),) * 2:
            covariance = np.asarray(covariance)[np.ix_(kept, kept)]
        prior = Prior(part("The prior's mean", prior.mean), part("The prior's sd", prior.sd), covariance=covariance)
    problem = replace(problem, prior=prior, noise_sd=part("noise_sd", problem.noise_sd))
    ids = [alternatives.id(index) for index in kept.tolist()]
    if not isinstance(alternatives, Rows):
        return problem, Listed(ids)
    return problem, Rows(alternatives.table.take(kept.tolist()), alternatives.id_column, ids, alternatives.features)
