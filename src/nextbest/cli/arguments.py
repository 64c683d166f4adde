"""Arguments as people type them: negative numbers, and several names after one option."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

if TYPE_CHECKING:
    from nextbest.study.study import Study

StudyFile = Annotated[Path, Argument(metavar="STUDY", help="The file of a study or a tuner.")]
StandardError = Annotated[
    str | None, Option("--standard-error", "--se", metavar="X", help="The standard error of this one result.")
]
PlateFile = Annotated[
    Path | None, Option("--out", "-o", metavar="FILE", help="Write the trials as a .csv or .xlsx sheet to fill in.")
]
WhichTest = Annotated[str | None, Option("--test", metavar="NAME", help="The test, in a study with several.")]
OwnPolicy = Annotated[
    str | None, Option("--policy", metavar="FILE.py:FUNCTION", help="Your own policy, if the study was made with one.")
]


def is_option(word: str) -> bool:
    return word.startswith("-") and not re.match(r"-[.,]?\d", word)


class AsTyped(TyperCommand):
    """Takes `-4.2` as an argument, and `--features a b` as `--features a --features b`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options: list[Any] = [param for param in self.params if param.param_type_name == "option"]
        with_value = {name: option for option in options if not option.is_flag for name in option.opts}
        missing = sum(param.required for param in self.params if param.param_type_name == "argument")
        spelt: list[str] = []
        listing, words = None, iter(args)
        for word in words:
            if word == "--":
                spelt += [word, *words]
            elif is_option(word):
                name = word.partition("=")[0]
                listing = name if name in with_value and with_value[name].multiple else None
                values = with_value[word].nargs if word in with_value else 0
                spelt += [word, *(next(words, "") for _ in range(values))]
            elif listing and missing <= 0:
                spelt += [listing, word]
            else:
                missing -= 1
                spelt.append(" " * word.startswith("-") + word)  # ids and numbers are read without the space
        return super().parse_args(ctx, spelt)


def names_in(words: Sequence[str], is_name: Callable[[str], bool] = lambda word: False) -> list[str]:
    """Split lists such as `a,b`, unless the comma is part of a name."""
    parts = (part for word in words for part in (word.split(",") if "," in word and not is_name(word) else [word]))
    return [part.strip() for part in parts if part.strip()]


def ids_in(study: "Study", words: Sequence[str]) -> list[str]:
    return names_in(words, study.campaign.alternatives.has_id)


def open_study(path: Path, policy: str | None = None) -> "Study":
    from nextbest.cli.options import policy_of
    from nextbest.study.study import Study

    return Study.open(path, policy=policy_of(policy) if policy else None)


def count_or_file(text: str | None) -> int | str | None:
    return int(text) if text and text.isdecimal() else text


def number_or_column(text: str | None) -> float | str | None:
    return typed_number(text) if text and not text.strip("+-.,0123456789eE") and text.strip("eE") else text


def typed_number(text: str | None) -> float | None:
    from nextbest.tables import parse_number

    return None if text is None else parse_number(text.strip())
