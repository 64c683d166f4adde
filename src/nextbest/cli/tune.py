"""`nextbest tune`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from nextbest.cli import options
from nextbest.cli.output import answer, tabulated
from nextbest.errors import InputError, nearest

PerInput = list[str] | None
_COEFFICIENTS = ("curvature", "slope", "intercept")
_AS_GIVEN = ("horizon", "minimize", "drift", "policy", "seed")
_NUMBERS = ("noise_sd", "unit_cost")
_PER_INPUT = ("step", "max_move", "start")
_PAPERS_HORIZON = 100
_OF_THE_PAPER: dict[str, Any] = {"curvature": 0.5, "intercept": 0, "noise_sd": 1, "slope": {"mean": 0, "sd": 2}}


def tune(
    path: Annotated[Path | None, Argument(metavar="FILE", help="The file to make, such as oven.db.")] = None,
    horizon: Annotated[int | None, Option(metavar="N", help="How many periods count.")] = None,
    bounds: Annotated[PerInput, Option(metavar="[NAME=]LOW:HIGH...", help="The range of each input.")] = None,
    minimize: options.Minimize = False,
    step: Annotated[PerInput, Option(metavar="[NAME=]X...", help="Suggest only LOW plus multiples of this.")] = None,
    max_move: Annotated[PerInput, Option(metavar="[NAME=]X...", help="The largest change in one period.")] = None,
    start: Annotated[PerInput, Option(metavar="[NAME=]X...", help="Where the process is now.")] = None,
    earlier: Annotated[Path | None, Option(metavar="TABLE", help="Past inputs and outputs, oldest first.")] = None,
    value: Annotated[str | None, Option(metavar="COLUMN", help="That table's column of outputs.")] = None,
    sheet: options.Sheet = None,
    drift: Annotated[bool, Option("--drift", help="The peak may move slowly.")] = False,
    unit_cost: Annotated[
        str | None, Option(metavar="X", help="The first input is a price, and you tell demand. Maximise profit.")
    ] = None,
    noise_sd: Annotated[str | None, Option(metavar="X", help="The noise of one output. Default: learnt.")] = None,
    curvature: Annotated[str | None, Option(metavar="X[:SD]", help="Of intercept + slope*x - curvature*x^2.")] = None,
    slope: Annotated[str | None, Option(metavar="X[:SD]", help="Known, or a prior's mean and sd.")] = None,
    intercept: Annotated[str | None, Option(metavar="X[:SD]", help="Known, or a prior's mean and sd.")] = None,
    policy: Annotated[str | None, Option(metavar="NAME", help="exact, lookahead or auto.")] = None,
    seed: options.Seed = None,
    draw: Annotated[
        Path | None, Option(metavar="PAGE.html", help="Draw the exact policy's value function and deviation.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Start tuning a live process, where every period's output counts.

    Then use ask, tell, status and report on the file, which is never overwritten. --draw needs no file: without
    settings it draws the file's model, or else that of Wang's paper.

    \b
      nextbest tune oven.db --horizon 60 --bounds temperature=150:230 minutes=10:40 --step temperature=5
      nextbest tune shop.db --horizon 52 --bounds 2:9 --unit-cost 1.8 --earlier sales.csv --value units
      nextbest tune --draw value.html
    """
    keywords = _stated(locals())
    from nextbest.tuning import Tuner
    from nextbest.tuning.earlier import read_earlier
    from nextbest.tuning.logbook import Logbook

    if (value or sheet) and not earlier:
        raise InputError("--value and --sheet describe a table of earlier data. Add --earlier, or leave them out.")
    if draw:
        if earlier or (path and keywords):
            raise InputError("--draw makes no tuner. Give it the file of one, or settings without a file or --earlier.")
        from nextbest.tuning.report.solution import write_solution

        is_own_model = any(name in keywords for name in _COEFFICIENTS)
        keywords = {"horizon": _PAPERS_HORIZON, **({} if is_own_model else _OF_THE_PAPER), **keywords}
        page = write_solution(Tuner.open(path) if path else Tuner(**keywords), draw)
        answer(f"Wrote {page}", {"report": page}, as_json)
        return
    if path is None or horizon is None or not (bounds or slope):
        raise InputError("Give a file, a horizon and bounds, as in: nextbest tune dose.db --horizon 100 --bounds 0:320")
    settings, notes = Tuner(**keywords).logbook.settings, list[str]()
    if earlier:
        rows, notes = read_earlier(settings, earlier, value, sheet)
        settings = replace(settings, earlier=rows)
    Logbook.create(settings, path)
    lines = [
        f"Made {path}. {settings.aim}" + f" Earlier results: {len(settings.earlier):,}." * bool(earlier),
        "",
        tabulated(*settings.as_table()),
        "",
        *notes,
        f"Next: nextbest ask {path}",
    ]
    document = {"path": path, "settings": settings.as_json(), "n_observations": len(settings.earlier), "notes": notes}
    answer("\n".join(lines), document, as_json)


def named_values(words: Sequence[str], names: Sequence[str]) -> dict[str, float]:
    """Read words such as `dose=200`, with the names in any case."""
    from nextbest.tables.cells import fold

    known, values = {fold(name): name for name in names}, {}
    for word in words:
        typed, _, text = word.rpartition("=")
        name = typed if typed in names else known.get(fold(typed))
        if name is None:
            listed = ", ".join(f"{name}=X" for name in names)
            raise InputError(f"{word.strip()!r} names no input.{nearest(typed, names)} Write {listed}.")
        if name in values:
            raise InputError(f"{name} is given twice. Give one value for it.")
        values[name] = _number(name, text)
    return values


def _stated(given: dict[str, Any]) -> dict[str, Any]:
    """Those arguments of `Tuner` that the options state."""
    keywords = {name: given[name] for name in _AS_GIVEN if given[name] is not None and given[name] is not False}
    keywords |= {name: _number(_option(name), given[name]) for name in _NUMBERS if given[name] is not None}
    for name in _COEFFICIENTS:
        if given[name] is not None:
            mean, colon, sd = given[name].partition(":")
            keywords[name] = {"mean": _number(_option(name), mean), "sd": _number(_option(name), sd) if colon else 0}
    if given["bounds"]:
        keywords["bounds"] = _bounds(given["bounds"])
    bounds = keywords.get("bounds")
    names = list(bounds) if isinstance(bounds, dict) else ["price" if "unit_cost" in keywords else "input"]
    for name in _PER_INPUT:
        if not (words := given[name]):
            continue
        if len(words) == 1 and "=" not in words[0]:
            values = dict.fromkeys(names, _number(_option(name), words[0]))
        else:
            values = named_values(words, names)
        keywords[name] = values if isinstance(bounds, dict) else values[names[0]]
    return keywords


def _bounds(words: list[str]) -> Any:
    from nextbest.tables.cells import fold

    if len(words) == 2 and not any(":" in word or "=" in word for word in words):
        words = [":".join(words)]
    ranges: dict[str, tuple[float, float]] = {}
    for word in words:
        name, _, ends = (part.strip() for part in word.rpartition("="))
        if ends.count(":") != 1 or (len(words) > 1 and not name):
            raise InputError(f"--bounds has {word.strip()!r}. Write 0:320, or name each input: dose=0:320 days=1:9.")
        if fold(name) in map(fold, ranges):
            raise InputError(f"--bounds names {name!r} twice. Give each input a name of its own.")
        low, high = (_number("--bounds", end) for end in ends.split(":"))
        ranges[name] = low, high
    return ranges.get("", ranges)


def _option(name: str) -> str:
    return "--" + name.replace("_", "-")


def _number(name: str, text: str) -> float:
    from nextbest.tables import parse_number

    try:
        return parse_number(text.strip())
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
