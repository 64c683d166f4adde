"""Learns how times depart from their nominal values, and what one link's results say about it."""

import math
from typing import NamedTuple

import numpy as np

from nextbest.beliefs.normal import Given
from nextbest.beliefs.tally import Tally
from nextbest.numerics.arrays import Flags, Floats, Ints
from nextbest.numerics.jit import kernel, record

# Positions in `Timings.fit`: of the factors' logs, the centre, its variance and their variance; the squared relative
# noise; and the overall ratio of results to nominal times.
CENTRE, CENTRE_VARIANCE, SPREAD, NOISE, RATIO = range(5)

# Beforehand, the spread and the relative noise are log-normal about these, and weighed on a grid.
_USUAL_SPREAD, _USUAL_NOISE, _DOUBT, _STEPS, _STEP = 0.35, 0.15, 0.7, 6, 0.4
_BIAS_SD, _OTHER_UNITS_SD, _OTHER_UNITS = 0.25, 10.0, 0.05  # nominal times may be lengths, or in other units
_LOWEST_SHARE = 0.1  # of what is usual: a single result below this counts as this
_FAINT = 2.0  # standard errors: an average no higher than this cannot be told from 0
_FEWEST_FAINT = 3  # links that set the scale by such averages alone
_POINTS, _WIDTH = 16, 0.4  # of the quadrature, on each side


@record
class Timings(NamedTuple):
    fit: Floats
    is_listed: Flags
    listed: Ints  # the links with results and a nominal time
    extent: Ints  # how many they are
    reading: Floats  # per listed link: what its results say of the log of its factor, and how loosely
    error: Floats
    sign: float  # turns results back into times
    other_units: float  # the prior probability that the nominal times say nothing of the scale

    def enlist_link(self, link: int, given: Given) -> None:
        if given.prior_mean[link] and not self.is_listed[link]:
            self.is_listed[link], self.listed[self.extent[0]] = True, link
            self.extent[0] += 1

    def learn_factors(self, tally: Tally, given: Given) -> None:
        """Set the fit to its posterior mean."""
        fit, links = self.fit, self.listed[: self.extent[0]]
        total = nominal = repeats = scatter = 0.0
        sets_scale = len(links) >= _FEWEST_FAINT or self.other_units == 1.0
        for link in links:
            total += abs(self.combined(link, tally, given, 1.0)[0])
            nominal += given.prior_mean[link]
            sets_scale = sets_scale or not self.is_faint(link, tally, given)
        fit[RATIO] = total / nominal if total and sets_scale else 1.0
        is_learnt = math.isnan(given.noise[0])
        for link in links:
            if is_learnt and tally.observed[link] > 1.0:
                repeats += tally.observed[link] - 1.0
                scatter += (
                    tally.squares[link]
                    / max(self.sign * tally.average[link], self.lowest_time(link, tally, given)) ** 2
                )
        # Repeats say much the most about the noise, so they place its grid, and narrow it.
        weight = 0.5 / _DOUBT**2
        usual, noise_doubt = (
            (weight * _USUAL_NOISE**2 + scatter) / (weight + repeats),
            (2.0 * (weight + repeats)) ** -0.5,
        )
        top, mass, centre, square, spreads, noises = -math.inf, 0.0, 0.0, 0.0, 0.0, 0.0
        for noise_step in range(-2 * is_learnt, 2 * is_learnt + 1):
            noise = usual * math.exp(2.0 * noise_step * noise_doubt)
            for place, link in enumerate(links):
                self.reading[place], self.error[place] = self.as_evidence(link, tally, given, noise)
            for step in range(-_STEPS, _STEPS + 1):
                spread = (_USUAL_SPREAD * math.exp(step * _STEP)) ** 2
                likelihood, mean, variance = self.weigh_spread(spread)
                height = likelihood - 0.5 * (noise_step**2 + (step * _STEP / _DOUBT) ** 2)
                kept, share = math.exp(min(top - height, 0.0)), math.exp(min(height - top, 0.0))
                top, mass = max(top, height), kept * mass + share
                centre, square = kept * centre + share * mean, kept * square + share * (mean * mean + variance)
                spreads, noises = kept * spreads + share * math.log(spread), kept * noises + share * math.log(noise)
        fit[CENTRE], fit[SPREAD], fit[NOISE] = centre / mass, math.exp(spreads / mass), math.exp(noises / mass)
        fit[CENTRE_VARIANCE] = max(square / mass - fit[CENTRE] ** 2, 0.0)
        if not len(links):
            fit[CENTRE], fit[CENTRE_VARIANCE] = -0.5 * fit[SPREAD], _BIAS_SD**2

    def weigh_spread(self, spread: float) -> tuple[float, float, float]:
        """The log likelihood of a spread, and with it the centre's posterior mean and variance."""
        precision = pull = height = 0.0
        for place in range(self.extent[0]):
            each, apart = 1.0 / (spread + self.error[place]), self.reading[place] + 0.5 * spread
            precision, pull = precision + each, pull + each * apart
            height += 0.5 * (math.log(each) - each * apart * apart)
        narrow, wide = 1.0 / (precision + _BIAS_SD**-2), 1.0 / (precision + _OTHER_UNITS_SD**-2)
        wide_height = 0.5 * (pull * pull * wide + math.log(wide)) + math.log(self.other_units / _OTHER_UNITS_SD)
        odds = (
            (1.0 - self.other_units)
            / _BIAS_SD
            * math.exp(0.5 * (pull * pull * narrow + math.log(narrow)) - wide_height)
        )
        variance = (odds * narrow + wide) / (odds + 1.0)
        return height + wide_height + math.log1p(odds), pull * variance - 0.5 * spread, variance

    def combined(self, link: int, tally: Tally, given: Given, learnt: float) -> tuple[float, float]:
        """The average of a link's results and its variance. `learnt` is the variance of one, unless that is given."""
        noise, observed = learnt if math.isnan(given.noise[link]) else given.noise[link], tally.observed[link]
        if observed and not noise:
            return self.sign * tally.average[link], 0.0
        own, stated = observed / noise if observed else 0.0, given.stated_precision[link]
        average = (own * tally.average[link] + stated * given.stated_average[link]) / (own + stated)
        return self.sign * average, 1.0 / (own + stated)

    def lowest_time(self, link: int, tally: Tally, given: Given) -> float:
        return float(_LOWEST_SHARE * self.fit[RATIO] * given.prior_mean[link] / max(tally.observed[link], 1.0) ** 2)

    def is_faint(self, link: int, tally: Tally, given: Given) -> bool:
        average, variance = self.combined(link, tally, given, 0.0)
        return average <= _FAINT * math.sqrt(variance)

    def as_evidence(self, link: int, tally: Tally, given: Given, noise: float) -> tuple[float, float]:
        """As `in_logs`, for learning about the other links.

        The log of a faint average could be any way down, and would take every link with it. So it is straightened
        about the usual time, and counts as no more than `_FAINT` standard errors from that.
        """
        if not self.is_faint(link, tally, given):
            return self.in_logs(link, tally, given, noise)
        usual = self.fit[RATIO] * given.prior_mean[link]
        average, variance = self.combined(link, tally, given, noise * usual**2)
        change = average / usual - 1.0
        return math.log(self.fit[RATIO]) + change, max(variance / usual**2, (change / _FAINT) ** 2)

    def in_logs(self, link: int, tally: Tally, given: Given, noise: float) -> tuple[float, float]:
        """A link's results as one normal reading of the log of its factor, and that reading's variance."""
        nominal = given.prior_mean[link]
        if math.isnan(given.noise[link]) and not given.stated_precision[link]:
            error = math.log1p(noise / tally.observed[link])
            return math.log(
                max(self.sign * tally.average[link], self.lowest_time(link, tally, given)) / nominal
            ) + 0.5 * error, error
        usual = self.fit[RATIO] * nominal
        average, variance = self.combined(
            link, tally, given, noise * max(self.sign * tally.average[link], 0.5 * usual) ** 2
        )
        # Straighten the log about a rough estimate of the time, which is positive even if the results are not.
        rough = average + (usual - average) * variance / (variance + (_USUAL_SPREAD * usual) ** 2)
        rough = max(rough, self.lowest_time(link, tally, given))
        return math.log(rough / nominal) + max(average / rough - 1.0, -3.0), variance / rough**2

    def posterior_of(self, link: int, tally: Tally, given: Given) -> tuple[float, float]:
        """The mean and the variance of a link's time."""
        fit, nominal = self.fit, given.prior_mean[link]
        prior = fit[SPREAD] + fit[CENTRE_VARIANCE]
        centre = fit[CENTRE] - 0.5 * fit[CENTRE_VARIANCE]
        mean, variance = centre, prior
        if tally.observed[link] or given.stated_precision[link]:
            average, error = self.combined(
                link, tally, given, fit[NOISE] * max(self.sign * tally.average[link], 0.5 * fit[RATIO] * nominal) ** 2
            )
            if not error or (not nominal and average <= 0.0):
                return max(average, 0.0), 0.0
            if not nominal:  # its results are all that is known of it, and they had no say in the learnt noise
                count = tally.observed[link]
                is_telling = count > 1.0 and math.isnan(given.noise[link]) and not given.stated_precision[link]
                return average, max(error, tally.squares[link] / (count * (count - 1.0)) if is_telling else 0.0)
            if given.stated_precision[link] or not math.isnan(given.noise[link]):
                return _with_added_noise(math.log(nominal) + centre, prior, average, error)
            reading, error = self.in_logs(link, tally, given, fit[NOISE])
            variance = 1.0 / (1.0 / prior + 1.0 / error)
            mean += variance / error * (reading - centre)
        time = nominal * math.exp(mean + 0.5 * variance)
        return time, time * time * math.expm1(variance)


@kernel
def _with_added_noise(centre: float, prior: float, average: float, error: float) -> tuple[float, float]:
    """The moments of a log-normal time, given a normal reading of it, by quadrature about the mode of its log."""
    mode = max(centre, math.log(average)) if average > 0.0 else centre
    precision = 1.0 / prior
    for _ in range(200):
        time = math.exp(mode)
        precision = 1.0 / prior + time * max(time, 2.0 * time - average) / error
        step = ((centre - mode) / prior + time * (average - time) / error) / precision
        mode += step
        if step * step * precision < 1e-6:
            break
    mass = first = second = 0.0
    time = math.exp(mode)
    for point in range(-_POINTS, _POINTS + 1):
        shift = point * _WIDTH / math.sqrt(precision)
        change = time * math.expm1(shift)
        height = shift * (2.0 * (mode - centre) + shift) / prior + change * (change + 2.0 * (time - average)) / error
        weight = math.exp(-0.5 * max(height, -100.0))
        mass, first, second = mass + weight, first + weight * change, second + weight * change * change
    return time + first / mass, max(second / mass - (first / mass) ** 2, 0.0)


def new_timings(size: int, sign: float, has_scale: bool) -> Timings:
    listed, other_units = np.zeros(size, np.int64), _OTHER_UNITS if has_scale else 1.0
    return Timings(
        np.zeros(5),
        np.zeros(size, np.bool_),
        listed,
        np.zeros(1, np.int64),
        np.zeros(size),
        np.zeros(size),
        sign,
        other_units,
    )
