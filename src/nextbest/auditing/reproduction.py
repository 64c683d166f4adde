"""A few lines of Python that show a trap without the audit."""

from dataclasses import MISSING, fields, is_dataclass
from typing import Any

import numpy as np

from nextbest.auditing.replay import Trap
from nextbest.auditing.setting import Setting
from nextbest.study.alternatives import Rows


def reproduction(setting: Setting, trap: Trap) -> str:
    listed, family = setting.alternatives, setting.family
    keywords: dict[str, Any] = (
        setting.keywords | {"seed": trap.seed} | ({"features": []} if isinstance(listed, Rows) else {})
    )
    if "noise_sd" in family.draw_source:
        keywords["common_random_numbers"] = False
    classes = sorted({"Study", *(type(keywords[name]).__name__ for name in ("prior", "goal") if name in keywords)})
    results = (" + ".join(f"[{value!r}] * {times}" for value, times in own) or "[]" for own in trap.results)
    observing = [
        f"results = [{', '.join(results)}]",
        "for alternative, values in zip(alternatives, results):",
        "    for value in values:",
        "        study.observe(alternative, value)",
    ]
    starved = ", ".join(map(str, np.flatnonzero(~trap.probe.stuck)))
    lines = [
        "import numpy as np",
        f"from nextbest import {', '.join(classes)}",
        "",
        f"alternatives = {_source([listed.get(index) for index in range(len(listed))])}",
        f"study = Study(alternatives, {', '.join(f'{name}={_source(value)}' for name, value in keywords.items())})",
        *(observing if any(trap.results) else ()),
        f"truth, rng = {_source(trap.truth)}, np.random.default_rng({trap.seed})",
        *([f"noise_sd = {_source(setting.noise_sd)}"] if "noise_sd" in family.draw_source else ()),
        f"for _ in range({trap.steps}):",
        "    trial = study.ask()",
        f"    x = alternatives.index(trial.alternative)  # never {starved}",
        f"    study.tell(trial, {family.draw_source})",
        "print(study.result())",
    ]
    return "\n".join(lines)


def _source(value: Any) -> str:
    if callable(value):
        name = getattr(value, "__name__", "")
        return name if name.isidentifier() else "my_function"
    if is_dataclass(value):
        parts = [(field, getattr(value, field.name)) for field in fields(value)]
        given = (
            _source(part) if field.default is MISSING else f"{field.name}={_source(part)}"
            for field, part in parts
            if part is not field.default
        )
        return f"{type(value).__name__}({', '.join(given)})"
    if isinstance(value, list):
        return f"[{', '.join(map(_source, value))}]"
    return repr(value.tolist() if isinstance(value, np.ndarray | np.generic) else value)
