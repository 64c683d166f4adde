"""`nextbest tell`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from nextbest.cli import options
from nextbest.cli.arguments import StandardError, StudyFile, WhichTest, is_option, open_study, typed_number
from nextbest.cli.output import answer, subject_of
from nextbest.errors import InputError
from nextbest.study.display import counted

if TYPE_CHECKING:
    from nextbest.study.study import Study
    from nextbest.study.told import Told

_WITH_VALUE = {"--id": "id", "--test": "test", "--se": "standard_error", "--standard-error": "standard_error"}
_FORMS = "Give a plate (plate.csv), a trial and its result (T17 4.2), or an id and its result (--id 007 4.2)."


def tell(
    path: StudyFile,
    words: Annotated[list[str] | None, Argument(metavar="PLATE | TRIAL RESULT", show_default=False)] = None,
    id: Annotated[str | None, Option("--id", metavar="ID", help="Name the alternative, not the trial.")] = None,
    test: WhichTest = None,
    standard_error: StandardError = None,
    failed: Annotated[bool, Option("--failed", help="The trial gave no result. A reason may follow.")] = False,
    sheet: options.Sheet = None,
    again: Annotated[bool, Option("--again", help="Every row of the plate is new, even if it looks old.")] = False,
    as_json: options.Json = False,
) -> None:
    """Enter results. They are safe on disk when this ends.

    A plate is entered wholly or not at all, and never counts twice. A result given by --id answers that alternative's
    pending trial, if it has one.

    \b
      nextbest tell lab.db plate.csv
      nextbest tell lab.db T17 -4.2 --standard-error 0.3
      nextbest tell lab.db --id 007 4,2
      nextbest tell lab.db --id 007 --test docking -9.1
      nextbest tell lab.db T18 --failed "vial broke"

    For a tuner, add the input if it was not the suggested one, and leave out the trial if none was suggested.

    \b
      nextbest tell oven.db T3 4.2
      nextbest tell oven.db T4 4.6 temperature=185
      nextbest tell oven.db 3.9 temperature=170 minutes=25
    """
    from nextbest.study.telling import check_test, find_trial

    words = words or []
    study = open_study(path)
    if id is None and not failed and len(words) == 1 and not re.fullmatch(r"[Tt]\d+", words[0]):
        if standard_error is not None:
            raise InputError("For a plate, put the standard errors in a column called standard_error.")
        told = study.tell_sheet(Path(words[0]), sheet=sheet, test=test, again=again)
        text = plate_summary(told)
    else:
        subject, *rest = (words or [""]) if id is None else [id, *words]
        is_complete = standard_error is None if failed else len(rest) == 1
        if not subject or sheet or not is_complete:
            raise InputError(_FORMS)
        if id is None and test is not None:
            check_test(study.campaign, find_trial(study.campaign, subject), test)
        if failed:
            told, text = _fail(study, subject, id is not None, test, " ".join(rest))
        else:
            told, text = _tell_one(study, subject, id is not None, test, rest[0], typed_number(standard_error))
    ledger = study.campaign.ledger
    show_told(told, text, len(ledger.order), len(ledger.pending), as_json)


def show_told(told: "Told", text: str, results: int, pending: int, as_json: bool) -> None:
    lines = [text, *told.notes, f"Results so far: {results:,}. Pending: {pending:,}."]
    answer("\n".join(lines), vars(told) | {"n_observations": results, "n_pending": pending}, as_json)


def plain_arguments(typed: list[str]) -> dict[str, Any] | None:
    """Read the usual forms of `tell`, for which Typer's parser would take as long as the rest. None for any other."""
    arguments: dict[str, Any] = {}
    words, rest = [], iter(typed)
    for word in rest:
        if word == "--json":
            arguments["as_json"] = True
        elif word in _WITH_VALUE:
            arguments[_WITH_VALUE[word]] = next(rest, "")
        elif is_option(word):
            return None
        else:
            words.append(word)
    return arguments | {"path": Path(words[0]), "words": words[1:]} if words else None


def plate_summary(told: "Told") -> str:
    new = [
        counted(len(trials), noun) for trials, noun in ((told.new, "result"), (told.failed, "failed trial")) if trials
    ]
    entered = f"Entered {' and '.join(new)}." if new else "Nothing new was entered."
    return entered + f" Already told: {told.already_told:,}." * bool(told.already_told)


def _tell_one(
    study: "Study", subject: str, is_id: bool, test: str | None, result: str, sd: float | None
) -> tuple["Told", str]:
    from nextbest.study.disputes import notes_on_new
    from nextbest.study.ledger import trial_name
    from nextbest.study.telling import find_trial, spell_result
    from nextbest.study.told import Told

    value, ledger = typed_number(result), study.campaign.ledger
    assert value is not None
    before, spelt = len(ledger.order), spell_result(value, sd)
    if is_id:
        trial = study.observe(subject, value, test=test, standard_error=sd, answer_pending=True)
        notes = [] if trial.reason else [f"No trial of it was pending. If this is a mistake, retract {trial.id}."]
        disagreements = notes_on_new(study.campaign, [trial.id])
        kind = "a replicate of " if trial.replicate and not disagreements else ""
        return Told(
            [trial.id], notes=disagreements or notes
        ), f"Entered {spelt} for {kind}{subject_of(trial)}, as {trial.id}."
    study.tell(subject, value, standard_error=sd)
    name = trial_name(find_trial(study.campaign, subject))
    if len(study.campaign.ledger.order) == before:
        return Told(already_told=1), f"{name} already has that result."
    return Told([name], notes=notes_on_new(study.campaign, [name])), f"Entered {spelt} for {name}."


def _fail(study: "Study", subject: str, is_id: bool, test: str | None, reason: str) -> tuple["Told", str]:
    from nextbest.study.ledger import trial_name
    from nextbest.study.telling import Waiting
    from nextbest.study.told import Told

    if is_id:
        waiting, alternative = Waiting(study.campaign), study.campaign.alternatives.index_of_id(subject)
        if (oldest := waiting.take(alternative, waiting.test_meant(alternative, test))) is None:
            raise InputError(f"No trial of {subject!r} is pending. To stop it being suggested, exclude it.")
        subject = trial_name(oldest)
    study.fail(subject, reason or "no result")
    trial = study.trial(subject)
    return Told(
        failed=[trial.id]
    ), f"{trial.id}, of {subject_of(trial)}, is marked as failed. It may be suggested again."
