"""The commands as they apply to a tuner. Their options and help are declared with a study's; see `kinds`."""

import math
import textwrap
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from nextbest.cli.amend import check_cancelled
from nextbest.cli.arguments import names_in
from nextbest.cli.ask import asking_notes, plate_note
from nextbest.cli.output import answer, tabulated
from nextbest.cli.tell import plate_summary, show_told
from nextbest.cli.tune import named_values
from nextbest.errors import InputError
from nextbest.study.told import Told, is_same
from nextbest.tables import parse_number
from nextbest.tuning import Period, Tuner
from nextbest.tuning.history import period_id
from nextbest.tuning.space import spell

_MOST_ASKED = 10_000
_NAMED = 8


def ask(path: Path, n: int | None, out: Path | None, preview: bool, as_json: bool) -> None:
    if (n := n or 1) > _MOST_ASKED:
        raise InputError(f"-n is {n:,}. Ask a tuner for at most {_MOST_ASKED:,} periods at once.")
    if preview and out:
        raise InputError("A preview records no periods, so its plate could not be told. Leave out one of the two.")
    tuner = Tuner.open(path)
    if preview:
        tuner = Tuner.of(tuner.logbook.scratch())
    tuner.warm_up()
    with ExitStack() as undo:
        with tuner.logbook.changing() as history:
            for _ in range(n):
                tuner.ask(rounded=True)
            waiting, is_late = tuner.logbook.pending(), len(history.ids) > tuner.logbook.settings.horizon
            if out:
                _write_plate(tuner, out, waiting[-n:])
                undo.callback(out.expanduser().unlink)
        undo.pop_all()
    notes = ["Past the horizon, every suggestion is the best known input."] * is_late
    notes += asking_notes(path, preview, len(waiting) - n)
    if not preview and not out:
        notes.append(f"Next: nextbest tell {path} {waiting[-n].name} {tuner.logbook.settings.measured.upper()}")
    _list(tuner, path, waiting[-n:], out, notes, as_json)


def pending(path: Path, out: Path | None, as_json: bool) -> None:
    tuner = Tuner.open(path)
    if (waiting := tuner.logbook.pending()) and out:
        _write_plate(tuner, out, waiting)
    _list(tuner, path, waiting, out if waiting else None, [] if waiting else ["Nothing is pending."], as_json)


def tell(path: Path, words: list[str] | None, sheet: str | None = None, as_json: bool = False) -> None:
    tuner, typed = Tuner.open(path), [word.strip() for word in words or []]
    inputs, rest = [word for word in typed if "=" in word], [word for word in typed if "=" not in word]
    trial = rest.pop(0) if rest and period_id(rest[0]) is not None else None
    if len(typed) == 1 and Path(typed[0]).suffix[1:2].isalpha():
        from nextbest.tuning.plates import tell_plate

        told = tell_plate(tuner.logbook, Path(typed[0]), sheet)
        text = plate_summary(told)
    elif len(rest) == 1 and (trial or inputs) and not sheet:
        told, text = _tell_one(tuner, trial, parse_number(rest[0]), inputs)
    else:
        example = " ".join(f"{label}=X" for label in tuner.logbook.settings.labels)
        raise InputError(
            f"Give a trial and its result (T3 4.2), with the input if another was used (T3 4.2 {example}); "
            f"a result that was not asked for (4.2 {example}); or a plate (plate.csv)."
        )
    outputs = tuner.logbook.evidence().outputs.tolist()
    waiting = sum(map(math.isnan, outputs))
    show_told(told, text, len(outputs) - waiting, waiting, as_json)


def status(path: Path, as_json: bool) -> None:
    tuner = Tuner.of(Tuner.open(path).logbook.scratch())
    settings, result, waiting = tuner.logbook.settings, tuner.result(), tuner.logbook.pending()
    total = tuner.expected_output()
    listed = "; ".join(_described(tuner, period) for period in waiting[:_NAMED]) + "; ..." * (len(waiting) > _NAMED)
    progress = f"Results so far: {result.n_observations:,}. "
    progress += f"Periods left: {result.periods_left:,} of {settings.horizon:,}."
    if result.periods_left and math.isfinite(total):
        progress += f" Expected total {settings.sought} of those: {total:,.6g}."
    sentences = [*result.notes, "", progress, f"Pending: {listed}." if waiting else "Nothing is pending."]
    own = {"expected_total": total if math.isfinite(total) else None, "pending": [p.to_dict() for p in waiting]}
    answer("\n".join(textwrap.fill(text, 100) for text in sentences), result.to_dict() | own, as_json)


def report(path: Path, out: Path | None, title: str | None, as_json: bool) -> None:
    tuner = Tuner.open(path)
    page = tuner.report(out or path.with_suffix(".html"), title=title)
    answer(f"Wrote {page}", tuner.result().to_dict() | {"report": str(page)}, as_json)


def correct(path: Path, trial: str, result: str, inputs: list[str] | None, as_json: bool) -> None:
    tuner = Tuner.open(path)
    with tuner.logbook.changing():
        tuner.correct(trial, parse_number(result.strip()), _used(tuner, trial, inputs or []))
        period = tuner.logbook.period(trial)
    text = f"{_described(tuner, period)} now has the result {period.output:.12g}."
    answer(text, {"trials": [period.to_dict() | {"status": "done"}]}, as_json)


def retract(path: Path, trials: list[str], as_json: bool) -> None:
    tuner = Tuner.open(path)
    _remove(tuner, trials, tuner.retract, "retracted", as_json)


def cancel(path: Path, trials: list[str] | None, every: bool, as_json: bool) -> None:
    check_cancelled(trials, every)
    tuner = Tuner.open(path)
    trials = trials or [period.name for period in tuner.logbook.pending()]
    _remove(tuner, trials, lambda period: tuner.cancel(period=period), "cancelled", as_json)


COMMANDS: dict[str, Callable[..., None]] = {
    command.__name__: command for command in (ask, pending, tell, status, report, correct, retract, cancel)
}


def _tell_one(tuner: Tuner, trial: str | None, output: float, inputs: list[str]) -> tuple[Told, str]:
    logbook, notes = tuner.logbook, []
    with logbook.changing() as history:
        used = _used(tuner, trial, inputs)
        point = logbook.settings.space.read("The input", used)
        same = (period.id for period in logbook.pending() if all(map(_looks_same, history.row(period.id)[0], point)))
        if (number := history.find(trial) if trial else next(same, None)) is None:
            number = tuner.observe(used, output)
            notes.append(f"No period with that input was pending. If this is a mistake, retract T{number}.")
        elif not logbook.answer(number, point, output):
            return Told(already_told=1), f"T{number} already has that result."
        period = logbook.period(number)
    space = logbook.settings.space
    if any(point < space.low) or any(point > space.high):
        notes.append(f"That input is outside the bounds. It counts as given; if it is a slip, correct {period.name}.")
    return Told([period.name], notes=notes), f"Entered {output:.12g} for {_described(tuner, period)}."


def _looks_same(suggested: float, typed: float) -> bool:
    """The user may have copied the rounded value that was printed."""
    return is_same(suggested, typed) or spell(suggested) == spell(typed)


def _used(tuner: Tuner, trial: str | None, words: Sequence[str]) -> object:
    """The input that words such as `dose=200` state. Values that they leave out are the trial's."""
    settings, history = tuner.logbook.settings, tuner.logbook.history
    values = dict(zip(settings.labels, history.row(history.find(trial))[0], strict=True)) if trial else {}
    values |= named_values(words, settings.labels)
    if lacking := [f"{label}=X" for label in settings.labels if label not in values]:
        raise InputError(f"Without a trial, every input is needed. Add {' '.join(lacking)}.")
    return settings.space.write([values[label] for label in settings.labels])


def _remove(tuner: Tuner, words: list[str], remove: Callable[[Period], None], fate: str, as_json: bool) -> None:
    with tuner.logbook.changing():
        periods = list({p.id: p for p in map(tuner.logbook.period, names_in(words))}.values())
        for period in periods:
            remove(period)
    text = "\n".join(f"{_described(tuner, period)} is {fate}." for period in periods) or "Nothing is pending."
    answer(text, {"trials": [period.to_dict() | {"status": fate} for period in periods]}, as_json)


def _write_plate(tuner: Tuner, out: Path, periods: list[Period]) -> None:
    from nextbest.tuning.plates import write_plate

    write_plate(tuner.logbook, out, periods)


def _described(tuner: Tuner, period: Period) -> str:
    settings = tuner.logbook.settings
    return f"{period.name} ({settings.spell(settings.space.read('The input', period.input))})"


def _list(tuner: Tuner, path: Path, periods: list[Period], out: Path | None, notes: list[str], as_json: bool) -> None:
    settings = tuner.logbook.settings
    notes = [*notes, plate_note(path, out)] if out else notes
    rows = [[period.name, *map(spell, tuner.logbook.history.row(period.id)[0])] for period in periods]
    blocks = [tabulated(["trial", *settings.labels], rows) if rows else "", "\n".join(notes)]
    document = {"trials": [period.to_dict() for period in periods], "out": out, "notes": notes}
    answer("\n\n".join(filter(None, blocks)), document, as_json)
