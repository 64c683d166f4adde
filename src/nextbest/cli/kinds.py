"""The one place that tells a tuner's file from a study's."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nextbest.cli.arguments import open_study
from nextbest.errors import InputError

if TYPE_CHECKING:
    from nextbest.study.study import Study
    from nextbest.tuning import Tuner

_THE_SAME_FOR_BOTH = ("export",)


def for_either_kind(command: Callable[..., None]) -> Callable[..., None]:
    """On a tuner's file, run the command's namesake in `cli.tuned`. An option that it does not take is refused."""

    @wraps(command)
    def chosen(path: Path, **given: Any) -> None:
        if command.__name__ in _THE_SAME_FOR_BOTH or not _holds_tuner(path):
            command(path, **given)
            return
        from nextbest.cli.tuned import COMMANDS

        if (namesake := COMMANDS.get(command.__name__)) is None:
            raise InputError(f"{path} holds a tuner, which has bounds and no alternatives to {command.__name__}.")
        taken, declared = signature(namesake).parameters, signature(command).parameters
        for name, value in given.items():
            if name not in taken and value not in (declared[name].default, []):
                option = "-" * min(len(name), 2) + name.replace("_", "-")
                raise InputError(f"{path} holds a tuner, to which {option} does not apply. Leave it out.")
        namesake(path, **{name: value for name, value in given.items() if name in taken})

    return chosen


def open_either(path: Path) -> "Study | Tuner":
    if not _holds_tuner(path):
        return open_study(path)
    from nextbest.tuning import Tuner

    return Tuner.open(path)


def _holds_tuner(path: Path) -> bool:
    from nextbest.study.store import Store

    return Store.open(path).about("kind") == "tuner"
