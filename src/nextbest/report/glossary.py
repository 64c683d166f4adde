"""What the figures mean, for a reader who did not run the study."""

from nextbest.report.findings import Findings
from nextbest.report.section import Facts, Section

_TERMS = [
    (
        "Estimate.",
        "What an alternative's true value is expected to be. It can differ from the average of its results, because "
        "a few lucky or unlucky results are weighed against what is known of the others or was known beforehand.",
    ),
    (
        "95% interval.",
        "Given the model and the results, the true value lies in this range with a probability of 95%. "
        "Two intervals can overlap although the order is clear, when they share an error, such as a lucky seed.",
    ),
    (
        "Expected loss.",
        "How far the choice is expected to fall short of the best possible one, in the units of the results, and in "
        "total if several are chosen. It can be small when the probability is low: close rivals are nearly as good.",
    ),
    (
        "Posterior probability.",
        "How likely the choice is to be right, given the model and the results. It is not a guarantee.",
    ),
]
_GUARANTEE = (
    "Guarantee.",
    "A promise about the procedure: of the studies that run until it is reached, at least the stated share choose "
    "within the tolerance of the best. It assumes noise of the kind modelled, without rare extreme results.",
)


def glossary(findings: Findings) -> Section:
    terms = _TERMS + [_GUARANTEE] * (findings.result.confidence is not None)
    return Section("What the figures mean", [Facts(terms, "terms")] if findings.has_answer else [])
