"""A policy from the user's file, whose mistakes are shown without our frames around them."""

from dataclasses import dataclass
from pathlib import Path
from traceback import StackSummary, TracebackException
from typing import Any

from nextbest.errors import InputError
from nextbest.run.loading import LoadedFunction

_PACKAGE = Path(__file__).parents[1]


@dataclass(frozen=True)
class OwnFunction:
    function: LoadedFunction

    @property
    def __name__(self) -> str:
        return self.function.name

    def __call__(self, *arguments: Any) -> object:
        try:
            return self.function(*arguments)
        except InputError:
            raise
        except Exception as error:
            account = TracebackException.from_exception(error)
            theirs = [frame for frame in account.stack if not Path(frame.filename).is_relative_to(_PACKAGE)]
            account.stack = StackSummary.from_list(theirs)
            text = "".join(account.format(chain=False)).rstrip()
            raise InputError(f"The policy {self.function.origin}:{self.function.name} failed.\n{text}") from error
