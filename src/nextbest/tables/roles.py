"""What each column of a table of alternatives is, when the user has not said.

An outcome taken for a feature makes a model look good and suggest nonsense, so there are several tests for one. None
is certain, which is why every column's role is shown, with the reason.
"""

import re

import numpy as np

from nextbest.numerics.arrays import Flags, Floats, Ints
from nextbest.tables.cells import fold, words
from nextbest.tables.header import is_unnamed
from nextbest.tables.profiles import Profile
from nextbest.tables.table import Table


def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


_OUTCOMES = _vocabulary(
    "yield yld conversion conv selectivity ee purity ton tof sty productivity titer titre recovery viability "
    "inhibition potency result outcome response objective stderr"
)
# Words that make the name of one outcome out of another's, as in "yield_sd".
_DERIVED = _vocabulary(
    "sd se sem std stdev dev deviation standard err error var variance uncertainty ci lower upper mean avg average "
    "median min max log ln norm normalised normalized raw corrected crude isolated rel relative pct percent rank rep "
    "replicate repeat of expected predicted pred prediction estimated est fitted measured observed"
)
_SPREADS = _vocabulary("sd se sem std stdev deviation err error uncertainty")
_RECORDS = _vocabulary(
    "# no nr number index idx row entry run exp expt experiment trial rep replicate replication repeat round iteration "
    "date timestamp datetime note notes comment comments remark remarks status well file filename unnamed"
)
_RECORD_COMPANIONS = _vocabulary("id order data name 0")
_COUNTER_WORDS = _vocabulary("id name sample design scenario system case item order")
_STAGES = re.compile(r"train(?:ing)?|test|valid(?:ation)?|initial|init|screening|optimi[sz]ation")
_RESULT_GROUPS = _vocabulary(
    "results result outcomes outcome outputs output responses response measurements objectives"
)
_INPUT_GROUPS = _vocabulary("conditions inputs input factors parameters variables settings features design")
# Fewer rows than this can count up from 1 by design, as the number of beds may.
_LONG_COUNT = 20


def why_not_feature(table: Table, column: Profile, value: str | None, results: Floats) -> str | None:
    """Return a column's role if it is not a feature. `results` has NaN for a row without one."""
    if not column.distinct:
        return "empty"
    if reason := _why_outcome(table, column, value, np.isnan(results)):
        return f"another outcome ({reason})"
    return _why_record(table, column)


def _why_outcome(table: Table, column: Profile, value: str | None, unmeasured: Flags) -> str | None:
    group, name = table.groups.get(column.name, ""), words(column.name)
    if _is_results_group(group):
        return f"under {group!r}"
    if value is None:
        return "by its name" if len(name) == 1 and name[0] in _OUTCOMES and column.is_numeric else None
    if unmeasured.any() and not column.filled[unmeasured].any():
        return "filled only where there is a result"
    if _is_named_after(name, words(value)):
        return f"named after {value!r}"
    # What differs among rows that have not been run is known beforehand, whatever its name.
    beforehand = column.codes[unmeasured & column.filled]
    if len(beforehand) and beforehand.min() < beforehand.max():
        return None
    # A formula gives 0 until its row has been run.
    if len(beforehand) >= 3 and column.is_numeric and column.distinct > max(3, 0.8 * (~unmeasured).sum()):
        placeholder = table.columns[column.name][int((unmeasured & column.filled).argmax())]
        if placeholder == 0:
            return "0 wherever there is no result"
    core = [word for word in name if word not in _DERIVED - _OUTCOMES and not word.isdigit()]
    if column.is_numeric and (core[-1] in _OUTCOMES if core else bool(_SPREADS.intersection(name))):
        return "by its name"
    # Sheets run from what was set, on the left, to what was recorded.
    groups = list(dict.fromkeys(table.groups.values()))
    if group and not _is_inputs_group(group):
        if any(map(_is_results_group, groups[1 : groups.index(group)])):
            return f"under {group!r}, after the results"
        if table.groups.get(value) == group and any(map(_is_inputs_group, groups)):
            return f"under {group!r}, with the result"
    return None


def _is_inputs_group(group: str) -> bool:
    return not _INPUT_GROUPS.isdisjoint(words(group))


def _is_named_after(name: list[str], result: list[str]) -> bool:
    stem = set(result) - _DERIVED
    rest = set(name) - stem
    derived = bool(stem) and stem <= set(name) and all(word in _DERIVED or word.isdigit() for word in rest)
    # Beside a result "y", "y1" is as likely a coordinate; and "T" is not "t".
    return derived and (len("".join(stem)) > 1 or bool(rest & _DERIVED))


def _is_results_group(group: str) -> bool:
    name = words(group)
    return 0 < len(name) <= 2 and name[-1] in _RESULT_GROUPS


def is_record_name(name: str) -> bool:
    """Whether a name is one of those for keeping records, such as "Run no." or "Date"."""
    parts = set(words(name))
    # NO is also a gas.
    return bool(parts & _RECORDS) and parts <= _RECORDS | _RECORD_COMPANIONS and name != "NO"


def _why_record(table: Table, column: Profile) -> str | None:
    nameless = is_unnamed(column.name)
    if column.counts_rows:
        named = nameless or is_record_name(column.name) or set(words(column.name)) <= _COUNTER_WORDS | _RECORDS
        leads = (
            column.name == table.names[0]
            and table.columns[column.name][0] in (0, 1)
            and len(column.codes) >= _LONG_COUNT
        )
        if named or (leads and len(table.names) > 2):
            return "row number"
    if is_record_name(column.name):
        return "record keeping (by its name)"
    if not column.is_numeric and all(_STAGES.fullmatch(fold(str(level))) for level in column.levels):
        return "record keeping (stages of a campaign)"
    if nameless and not column.is_name_like:
        return "no name in the header"
    return None


def describe(column: Profile, codes: Ints, *, forced: bool) -> tuple[bool, str]:
    """Whether a column is a feature, and its role, given its code for each alternative. The user may force it."""
    blanks = int((codes < 0).sum())
    if not forced and column.distinct == 1 and not blanks:
        return False, "constant"
    if not forced and column.is_name_like and column.distinct == len(codes) - blanks > 2 and column.stray_text is None:
        return False, "label (differs for every alternative)"
    gaps = f", blank for {blanks:,} of {len(codes):,}" if blanks else ""
    return True, f"{'numeric' if column.is_numeric else 'categorical'} feature{gaps}"
