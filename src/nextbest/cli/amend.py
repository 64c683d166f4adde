"""`nextbest correct`, `retract` and `cancel`: changes to trials."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from nextbest.cli import options
from nextbest.cli.arguments import StandardError, StudyFile, names_in, open_study, typed_number
from nextbest.cli.output import answer, subject_of
from nextbest.errors import InputError

if TYPE_CHECKING:
    from nextbest.study.study import Study

_STATES = {"pending": "is pending again", "retracted": "is retracted", "cancelled": "is cancelled"}


def correct(
    path: StudyFile,
    trial: Annotated[str, Argument(help="Such as T17.")],
    result: Annotated[str, Argument(help="What it should have been.")],
    inputs: Annotated[list[str] | None, Argument(metavar="[NAME=X]...", help="For a tuner: the input used.")] = None,
    standard_error: StandardError = None,
    as_json: options.Json = False,
) -> None:
    """Replace a wrong result. The log keeps the old one."""
    if inputs:
        raise InputError(f"{inputs[0]!r} is one word too many. Give a trial and its result, as in T17 4.2.")
    study = open_study(path)
    study.correct(trial, typed_number(result), standard_error=typed_number(standard_error))
    _show(study, [trial], as_json)


def retract(
    path: StudyFile, trials: Annotated[list[str], Argument(help="Such as T17.")], as_json: options.Json = False
) -> None:
    """Take results back, as if they had never been entered."""
    study, trials = open_study(path), names_in(trials)
    study.retract(*trials)
    _show(study, trials, as_json)


def cancel(
    path: StudyFile,
    trials: Annotated[list[str] | None, Argument(help="Such as T17.")] = None,
    every: Annotated[bool, Option("--all", help="Every pending trial.")] = False,
    as_json: options.Json = False,
) -> None:
    """Withdraw pending trials that will not be run."""
    check_cancelled(trials, every)
    study = open_study(path)
    trials = names_in(trials) if trials else [trial.id for trial in study.pending()]
    study.cancel(*trials)
    _show(study, trials, as_json)


def check_cancelled(trials: list[str] | None, every: bool) -> None:
    if bool(trials) == every:
        raise InputError("Give either the trials to cancel, or --all.")


def _show(study: "Study", names: list[str], as_json: bool) -> None:
    from nextbest.study.telling import spell_result

    trials, lines = list(map(study.trial, names)), []
    for trial in trials:
        result = spell_result(trial.value or 0, trial.standard_error)
        state = _STATES.get(trial.status, f"now has the result {result}")
        lines.append(f"{trial.id}, of {subject_of(trial)}, {state}.")
    answer("\n".join(lines) or "Nothing is pending.", {"trials": [trial.to_dict() for trial in trials]}, as_json)
