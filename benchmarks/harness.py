"""What the benchmark scripts share: their command line and their tables."""

import argparse
from pathlib import Path

import numpy as np

QUICK_SCALE = 0.03
options = argparse.Namespace()


class NoDataError(Exception):
    pass


def main(description, parts, more_options=lambda parser: None):
    """Each part is a function of the data folder and of `runs`, which scales its usual number of runs."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, help="the folder of public data sets")
    parser.add_argument("--only", nargs="+", choices=[part.__name__ for part in parts])
    parser.add_argument("--scale", type=float, help="multiplies every number of runs")
    parser.add_argument("--quick", action="store_true", help="few runs, and none of the largest sizes")
    parser.add_argument("--list", action="store_true", help="name the parts, and say which are timed")
    more_options(parser)
    parser.parse_args(namespace=options)
    for part in parts:
        if options.list:
            print(part.__name__, "timed" if getattr(part, "is_timed", False) else "")
        elif not options.only or part.__name__ in options.only:
            _run(part)


def _run(part):
    scale = options.scale or (getattr(part, "quick_scale", QUICK_SCALE) if options.quick else 1.0)
    print(f"\n## {part.__name__}\n", flush=True)
    try:
        part(options.data, lambda usual: range(max(round(usual * scale), 2)))
    except NoDataError:
        print("Skipped: this needs --data.", flush=True)


def quick(scale):
    """Give a part its own scale under --quick."""

    def marked(part):
        part.quick_scale = scale
        return part

    return marked


def timed(part):
    """Mark a part that needs the machine to itself."""
    part.is_timed = True
    return part


def sizes(listed, when_quick):
    """All the sizes that a part tries, or under --quick only the first few."""
    return listed[:when_quick] if options.quick else listed


def needs(data):
    if data is None:
        raise NoDataError
    return data


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def mean(values, digits=3):
    """The mean and its standard error."""
    return f"{np.mean(values):,.{digits}f} ± {np.std(values, ddof=1) / len(values) ** 0.5:,.{digits}f}"


def ratio(ours, theirs):
    """The ratio of two means over paired runs, and its standard error."""
    ours, theirs = np.asarray(ours, float), np.asarray(theirs, float)
    value = ours.mean() / theirs.mean()
    return f"{value:.2f} ± {np.std(ours - value * theirs, ddof=1) / len(ours) ** 0.5 / theirs.mean():.2f}"
