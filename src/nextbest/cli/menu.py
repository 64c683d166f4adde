"""The `--test` option."""

import re
from typing import Annotated, Any

from typer import Option

from nextbest.cli.arguments import number_or_column
from nextbest.errors import InputError
from nextbest.menu import Test

Tests = Annotated[
    list[str] | None,
    Option(
        "--test",
        metavar="NAME:COST",
        help="A test to choose among. Add :proxy, then :lower or :higher for which is better; :noise=X; or "
        ":value=COLUMN. The cost and the noise may be columns.",
    ),
]

_KEYWORDS = {"cost": "cost", "noise": "noise_sd", "noise_sd": "noise_sd", "noise-sd": "noise_sd", "value": "value"}
_FLAGS = {"proxy": ("proxy", True), "lower": ("minimize", True), "higher": ("minimize", False)}
# Other colons may be part of a column's name.
_BETWEEN_PARTS = re.compile(rf":\s*(?=(?:{'|'.join(_FLAGS)})\s*(?::|$)|(?:{'|'.join(_KEYWORDS)})=)", re.IGNORECASE)
_STRAY_PART = re.compile(r"^[\d.,eE+-]*:|:$|=")


def stated_tests(texts: list[str] | None) -> list[Test]:
    return [_parsed(text) for text in texts or ()]


def _parsed(text: str) -> Test:
    head, *parts = _BETWEEN_PARTS.split(text.strip())
    name, colon, cost = head.partition(":")
    given: dict[str, Any] = {}
    for part in [f"cost={cost}"] * bool(colon) + parts:
        key, _, setting = (word.strip() for word in part.partition("="))
        keyword, flag = _FLAGS.get(key.lower(), (_KEYWORDS.get(key.lower()), None))
        is_flag = flag is not None  # it takes no setting, and a keyword needs one
        if keyword is None or keyword in given or _STRAY_PART.search(setting) or bool(setting) == is_flag:
            raise _unreadable(text)
        if is_flag:
            given[keyword] = flag
        else:
            given[keyword] = setting if keyword == "value" else number_or_column(setting)
    if "cost" not in given or not name.strip():
        raise _unreadable(text)
    return Test(name, **given)


def _unreadable(text: str) -> InputError:
    return InputError(
        f"--test {text!r} cannot be read. Write NAME:COST, then any of :proxy, :lower, :higher, :noise=X and "
        ":value=COLUMN, as in --test assay:100 --test docking:0.1:proxy:lower:noise=0."
    )
