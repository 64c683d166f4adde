"""Where a report may be written. Light to import, so that a run can check before it starts."""

from pathlib import Path
from tempfile import TemporaryFile

from nextbest.errors import InputError
from nextbest.tables.files import FilePath

_SUFFIXES = (".html", ".htm")


def checked_destination(path: FilePath, study_file: Path | None) -> Path:
    """Insisting on the suffix keeps a slip from replacing a table, a simulator or another study."""
    target = Path(path).expanduser()
    try:
        if study_file is not None and _same_file(target, study_file):
            raise InputError(
                f"{target} is the study file, which a report never replaces. Give the report another name."
            )
        if target.is_dir():
            raise InputError(f"{target} is a folder. Give the name of a file, such as {target / 'report.html'}.")
        if target.suffix.lower() not in _SUFFIXES:
            raise InputError(f"{target} cannot be a report. Give a name that ends in .html.")
        TemporaryFile(dir=target.parent).close()
    except OSError as error:
        raise InputError(f"{target} cannot be written ({error.strerror}). Check its folder.") from None
    return target


def _same_file(first: Path, second: Path) -> bool:
    return first.samefile(second) if first.exists() and second.exists() else first.resolve() == second.resolve()
