"""What a spreadsheet may do to an id when it saves a sheet."""

import math
import re

_DATE_OR_TIME = re.compile(r"\d+[-/.:]\d+[-/.:T\d APM]*|\d\d?[-./ ]+\w{3,4}\.?([-/ ]\d+)?|\w{3,4}[-./ ]+\d{2}(\d\d)?")
_MISTAKEN_FOR_DATE = re.compile(
    r"jan|feb|m[aäé]r|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz]|^[\d\W]+(am|pm)?$", re.IGNORECASE
)


def may_be_rewritten(name: str, shown: str, is_another_id: bool) -> bool:
    """Saving turns 007 into 7, 1234567890123 into 1.23E+12, SEPT2 into 2-Sep, and accents into anything."""
    try:
        first, second = (float(text.replace(",", ".")) for text in (name, shown))
        return math.isclose(first, second, rel_tol=0.01 if "E" in shown.upper() else 1e-14)
    except ValueError:
        if is_another_id:
            return False
    plain, plain_shown = (re.sub(r"[^a-z\d]", "", text.lower()) for text in (name, shown))
    return plain == plain_shown or bool(_MISTAKEN_FOR_DATE.search(name) and _DATE_OR_TIME.fullmatch(shown))
