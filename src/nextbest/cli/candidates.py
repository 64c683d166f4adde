"""`nextbest add`, `exclude` and `include`: changes to the candidates."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from nextbest.cli import options
from nextbest.cli.arguments import StudyFile, ids_in, open_study
from nextbest.cli.output import answer
from nextbest.errors import InputError
from nextbest.study.display import counted

Ids = Annotated[list[str], Argument(metavar="ID...", help="The candidates' ids.")]


def add(
    path: StudyFile,
    candidates: Annotated[Path, Argument(help="A table of new candidates, with the same columns as the first.")],
    sheet: options.Sheet = None,
    as_json: options.Json = False,
) -> None:
    """Add candidates, with any results that they have."""
    from nextbest.study.alternatives import Rows

    study = open_study(path)
    if not isinstance(study.campaign.alternatives, Rows):
        raise InputError(f"The alternatives of {path} are not a table. Add to them from Python, with Study.add.")
    ids, read = study.add(candidates, sheet=sheet), study.campaign.reading
    assert read is not None
    total = len(study.campaign.alternatives)
    text = (
        f"Added {counted(len(ids), 'alternative')} and {counted(len(read.results), 'result')}. There are now {total:,}."
    )
    document = {"added": ids, "n_alternatives": total, "n_observations": len(study.campaign.ledger.order)}
    answer("\n".join([text, *read.notes]), document | {"notes": read.notes}, as_json)


def exclude(path: StudyFile, ids: Ids, as_json: options.Json = False) -> None:
    """Neither measure nor choose these candidates. Their results are kept."""
    study = open_study(path)
    ids, waiting = ids_in(study, ids), study.pending()
    study.exclude(*ids)
    cancelled = [trial.id for trial in waiting if study.trial(trial).status == "cancelled"]
    text = f"Excluded {', '.join(ids)}." + f" Cancelled {', '.join(cancelled)}." * bool(cancelled)
    answer(text, {"excluded": ids, "cancelled": cancelled}, as_json)


def include(path: StudyFile, ids: Ids, as_json: options.Json = False) -> None:
    """Bring back candidates that were excluded or set aside."""
    study = open_study(path)
    study.include(*(ids := ids_in(study, ids)))
    answer(f"Included {', '.join(ids)}.", {"included": ids}, as_json)
