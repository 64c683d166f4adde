"""`nextbest ask` and `nextbest pending`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from nextbest.cli import options
from nextbest.cli.arguments import OwnPolicy, PlateFile, StudyFile, ids_in, open_study
from nextbest.cli.output import answer, tabulated

if TYPE_CHECKING:
    from nextbest.study.study import Study
    from nextbest.study.trial import Trial

_ROWS_BESIDE_A_PLATE = 24
_COLUMNS_LISTED = 10


def ask(
    path: StudyFile,
    n: Annotated[int | None, Option("-n", "--n", "--batch", metavar="N", min=1, help="How many trials.")] = None,
    budget: Annotated[float | None, Option(metavar="COST", help="As many trials as cost this much in all.")] = None,
    out: PlateFile = None,
    preview: Annotated[bool, Option("--preview", help="Show the trials, and record nothing.")] = False,
    unavailable: Annotated[list[str] | None, Option(metavar="ID...", help="Pass these over, this time.")] = None,
    policy: OwnPolicy = None,
    as_json: options.Json = False,
) -> None:
    """Suggest what to measure next.

    The trials stay pending, and steer later suggestions, until you tell their results or cancel them.

    \b
      nextbest ask lab.db -n 8 --out plate.xlsx
      nextbest ask lab.db --budget 500 --out plate.xlsx
    """
    from nextbest.study.asking import MOST_ASKED, why_no_more

    study = open_study(path, policy)
    barred = ids_in(study, unavailable or [])
    trials = study.ask(
        n or (MOST_ASKED if budget is not None else 1), budget=budget, unavailable=barred, preview=preview, out=out
    )
    notes = []
    if not trials:
        notes.append(why_no_more(study.campaign, budget))
    elif budget is None and len(trials) < (n or 1):
        notes.append(f"That is {len(trials):,} of the {n:,} asked for. {why_no_more(study.campaign)}")
    if trials and (budget is not None or study.campaign.menu):
        notes.append(f"The cost is {sum(trial.cost for trial in trials):,.10g} in all.")
    notes += asking_notes(path, preview and bool(trials), len(study.campaign.ledger.pending) - len(trials))
    _show(study, path, trials, out, notes, as_json)


def pending(path: StudyFile, out: PlateFile = None, as_json: options.Json = False) -> None:
    """List the trials that wait for a result, or write them out again."""
    study = open_study(path)
    trials = study.pending(out=out)
    _show(study, path, trials, out, [] if trials else ["Nothing is pending."], as_json)


def asking_notes(path: Path, preview: bool, earlier: int) -> list[str]:
    if preview:
        return ["This is a preview: nothing was recorded."]
    return [f"Still pending from before: {earlier:,}. To list them: nextbest pending {path}"] * bool(earlier)


def plate_note(path: Path, plate: Path) -> str:
    return f"Wrote {plate}. Fill in its column 'result', then: nextbest tell {path} {plate}"


def _show(study: "Study", path: Path, trials: list["Trial"], out: Path | None, notes: list[str], as_json: bool) -> None:
    written = out if trials else None
    if written:
        notes = [*notes, plate_note(path, written)]
    table = _table(study, trials, _ROWS_BESIDE_A_PLATE if out else None) if trials and not as_json else ""
    document = {"trials": [trial.to_dict() for trial in trials], "out": written, "notes": notes}
    answer("\n\n".join(filter(None, [table, "\n".join(notes)])), document, as_json)


def _table(study: "Study", trials: list["Trial"], most: int | None) -> str:
    alternatives, has_tests = study.campaign.alternatives, bool(study.campaign.menu)
    cells = [alternatives.bench_cells(alternatives.index_of_id(trial.alternative_id)) for trial in trials]
    names, rows = list(cells[0])[:_COLUMNS_LISTED], []
    for trial, own in zip(trials, cells, strict=True):
        test = [trial.test, f"{trial.cost:g}"] if has_tests else []
        rows.append([trial.id, trial.alternative_id, *test, *map(own.get, names), trial.reason])
    return tabulated(["trial", "id", *["test", "cost"] * has_tests, *names, "reason"], rows, most)
