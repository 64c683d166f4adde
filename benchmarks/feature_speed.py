"""Features: the time to decide. A time runs from a study that holds its results to the suggestions, fit included."""

import itertools
import os
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import feature_peers as peers
import numpy as np
import pandas as pd
from feature_problems import smooth
from harness import main, options, row, sizes, timed
from scipy import linalg

from nextbest import Study, Top

RESULTS = 100


def seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def frame_of(points):
    return pd.DataFrame(points, columns=[f"x{axis}" for axis in range(points.shape[1])])


def study_of(frame, values, **keywords):
    """The first rows have results, and their noise is left to be learnt, as the peers learn it."""
    return Study(frame.assign(y=pd.Series(values)), value="y", seed=1, **keywords)


def apart(function, *arguments):
    """Its answer from a process of its own, and that process's peak memory in GB."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_with_memory, function, *arguments).result()


def _with_memory(function, *arguments):
    return *function(*arguments), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


@timed
def beside_peers(data, runs):
    """A peer's batch from 100,000 takes minutes, and is left out."""
    row("candidates", "next", "nextbest", "BoTorch", "BayBE", "times faster")
    for warming_up, size in [(True, 200), *((False, size) for size in sizes([1000, 10_000, 100_000], 1))]:
        points, truth = smooth(size, 0)
        frame, measured = frame_of(points), np.arange(RESULTS)
        for count in (1, 10):
            ours = np.median([seconds(study_of(frame, truth[measured]).ask, count) for _ in range(3)])
            theirs = [np.inf, np.inf]
            if size * count < 10**6:
                theirs[0] = seconds(peers.botorch_next, points, measured, truth[measured], count)
            if size * count < 10**5 or count == 1:
                peers.baybe_tell(campaign := peers.baybe_campaign(frame), frame.iloc[measured], truth[measured])
                theirs[1] = seconds(campaign.recommend, count)
            if not warming_up:
                cells = [f"{each:.3g}" if each < np.inf else "" for each in (ours, *theirs, min(theirs) / ours)]
                row(f"{size:,}", count, *cells)


def bare_pass(points, values):
    """Means and variances under a squared exponential kernel, in NumPy, with nothing fitted."""
    known = points[: len(values)]

    def kernel(rows):
        return np.exp(rows @ known.T - (rows**2).sum(axis=1)[:, None] / 2 - (known**2).sum(axis=1) / 2)

    whitening = linalg.inv(linalg.cholesky(kernel(known) + 0.01 * np.eye(len(known)), lower=True))
    roots = (kernel(part) @ whitening.T for part in np.array_split(points, len(points) // 10_000))
    return [(root @ (whitening @ values), 1 - (root**2).sum(axis=1)) for root in roots]


def _million(size):
    study_of(frame_of(np.eye(20)), np.arange(15.0)).ask(2)  # loads the compiled code
    points, truth = smooth(size, 0)
    bare, start = seconds(bare_pass, points, truth[:RESULTS]), time.perf_counter()
    study = study_of(frame_of(points), truth[:RESULTS])
    del points
    return bare, time.perf_counter() - start, *(seconds(study.ask, count) for count in (96, 1))


@timed
def million(data, runs):
    size = 100_000 if options.quick else 1_000_000
    bare, reading, batch, single, memory = apart(_million, size)
    row("candidates", "bare pass", "making the study", "next 1", "next 96", "peak GB")
    row(
        f"{size:,}",
        f"{bare:.2f}",
        f"{reading:.1f}",
        *(f"{t:.1f} ({t / bare:.1f} passes)" for t in (single, batch)),
        f"{memory:.2f}",
    )


def library(size):
    """Drug-sized molecules: two aromatic rings with two substituents each, on either side of a linker."""
    groups = ["C", "CC", "OC", "F", "Cl", "Br", "C#N", "N", "O", "C(F)(F)F", "N(C)C", "C(=O)N", "C3CC3", "N3CCOCC3"]
    left = ["c1cc({})cc({})c1", "c1nc({})cc({})c1", "c1c({})sc({})c1"]
    right = ["c2cc({})c({})cc2", "c2nc({})nc({})c2", "c2oc({})c({})c2"]
    linkers = ["C(=O)N", "S(=O)(=O)N", "CN", "OCC", "NC(=O)N", "CC(=O)NC"]
    shape = (len(left), len(linkers), len(right), *[len(groups)] * 4)
    parts = np.unravel_index(np.random.default_rng(0).permutation(np.prod(shape))[:size], shape)
    smiles = [
        (left[a] + linkers[b] + right[c]).format(*(groups[g] for g in rest))
        for a, b, c, *rest in zip(*parts, strict=True)
    ]
    effects = sum(np.sin(7.0 * part + place) for place, part in enumerate(parts))
    return smiles, effects + np.sin(parts[3] * parts[5])


def _molecules(size, results, batch):
    study_of(pd.DataFrame({"smiles": library(20)[0]}), np.arange(15.0), smiles=["smiles"], noise_sd=0).ask(2)
    (smiles, truth), start = library(size), time.perf_counter()
    study = study_of(pd.DataFrame({"smiles": smiles}), truth[:results], smiles=["smiles"], noise_sd=0, goal=Top(batch))
    return time.perf_counter() - start, seconds(study.ask, batch)


@timed
def molecules(data, runs):
    row("molecules", "results", "batch", "featurising", "choosing", "peak GB")
    cases = [(10_000, 500, 100), (100_000, 5000, 500), (1_000_000, 5000, 500)]
    for case in itertools.islice(sizes(cases, 1), options.libraries):
        with tempfile.TemporaryDirectory() as os.environ["NEXTBEST_CACHE"]:
            row(*(f"{number:,}" for number in case), *(f"{figure:.3g}" for figure in apart(_molecules, *case)))


def more_options(parser):
    parser.add_argument("--libraries", type=int, default=3, help="2 leaves out the million molecules")


if __name__ == "__main__":
    main(__doc__, [beside_peers, million, molecules], more_options)
