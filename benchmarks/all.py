"""Run every part of every benchmark script in this folder, each in a process of its own.

Parts that are timed run last and alone. A part that fails, or overruns the limit, does not stop the others.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

QUICK_LIMIT = 240  # seconds for one part, compiling included
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def scripts():
    files = sorted(set(Path(__file__).resolve().parent.glob("*.py")) - {Path(__file__).resolve()})
    return [file for file in files if '\nif __name__ == "__main__":' in file.read_text(encoding="utf-8")]


def run(script, arguments, limit=None):
    """What it printed, and why it failed or None. Output goes to files, which a part's own children cannot hold up."""
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output, tempfile.TemporaryFile("w+b") as errors:
        command, environment = [sys.executable, "-u", script, *arguments], ONE_THREAD | os.environ
        try:
            status = subprocess.run(
                command, stdout=output, stderr=errors, env=environment | {"PYTHONUTF8": "1"}, timeout=limit
            ).returncode
            errors.seek(0)
            last_words = "\n".join(errors.read().decode(errors="replace").splitlines()[-6:])
            failure = f"exit status {status}\n{last_words}" if status else None
        except subprocess.TimeoutExpired:
            failure = f"not finished in {limit:g} s"
        output.seek(0)
        return output.read(), failure


def run_part(passed_on, limit, part):
    script, name = part
    started = time.perf_counter()
    text, failure = run(script, ["--only", name, *passed_on], limit)
    title = f"{script.stem}.{name}"
    body = text.strip().removeprefix(f"## {name}").strip() + (f"\n\nFailed: {failure}" if failure else "")
    print(f"\n## {title} ({time.perf_counter() - started:.0f} s)\n\n{body.strip()}", flush=True)
    return [title] if failure else []


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="the folder of public data sets; parts that need it are skipped without")
    parser.add_argument("--quick", action="store_true", help="few runs, and none of the largest sizes")
    parser.add_argument("--only", nargs="+", choices=[script.stem for script in scripts()], help="these scripts")
    parser.add_argument("--jobs", type=int, default=2, help="parts to run at once")
    parser.add_argument("--limit", type=float, help=f"seconds for one part; {QUICK_LIMIT} with --quick")
    options = parser.parse_args()
    if options.data and not Path(options.data).is_dir():
        parser.error(f"there is no folder {options.data}")
    together, alone, failed, started = [], [], [], time.perf_counter()
    for script in scripts():
        if not options.only or script.stem in options.only:
            listing, failure = run(script, ["--list"])
            if failure:
                print(f"\n## {script.stem}\n\nFailed: {failure}", flush=True)
                failed.append(script.stem)
            for name, *is_timed in () if failure else map(str.split, listing.splitlines()):
                (alone if is_timed else together).append((script, name))
    passed_on = ["--quick"] * options.quick + ["--data", options.data] * bool(options.data)
    work = partial(run_part, passed_on, options.limit or (QUICK_LIMIT if options.quick else None))
    for parts, jobs in [(together, options.jobs), (alone, 1)]:
        with ThreadPoolExecutor(jobs) as pool:
            failed += [title for titles in pool.map(work, parts) for title in titles]
    minutes = (time.perf_counter() - started) / 60
    print(f"\n{len(together) + len(alone)} parts in {minutes:.1f} minutes. Failed: {', '.join(failed) or 'none'}.")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
