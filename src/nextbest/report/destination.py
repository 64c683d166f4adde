"""Where a report or a picture may be written. Light to import, so that a run can check before it starts."""

from pathlib import Path
from tempfile import TemporaryFile

from nextbest.errors import InputError
from nextbest.tables.files import FilePath


def checked_destination(path: FilePath, study_file: Path | None) -> Path:
    return _checked(path, "report", (".html", ".htm"), study_file)


def checked_picture(path: FilePath) -> Path:
    return _checked(path, "picture", (".png", ".svg", ".pdf"), None)


def _checked(path: FilePath, kind: str, suffixes: tuple[str, ...], study_file: Path | None) -> Path:
    """Insisting on the suffix keeps a slip from replacing a table, a simulator or another study."""
    target = Path(path).expanduser()
    try:
        if study_file is not None and _same_file(target, study_file):
            raise InputError(
                f"{target} is the study file, which a {kind} never replaces. Give the {kind} another name."
            )
        if target.is_dir():
            raise InputError(f"{target} is a folder. Give the name of a file, such as {target / kind}{suffixes[0]}.")
        if target.suffix.lower() not in suffixes:
            raise InputError(f"{target} cannot be a {kind}. Give a name that ends in {' or '.join(suffixes)}.")
        TemporaryFile(dir=target.parent).close()
    except OSError as error:
        raise InputError(f"{target} cannot be written ({error.strerror}). Check its folder.") from None
    return target


def _same_file(first: Path, second: Path) -> bool:
    return first.samefile(second) if first.exists() and second.exists() else first.resolve() == second.resolve()
