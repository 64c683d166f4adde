"""An input of 0 teaches nothing, and only the myopic tuner ever chooses it."""

from nextbest import audit


def test_the_myopic_tuner_is_stuck_at_a_prior_mean_of_0(tmp_path):
    found, names = audit("myopic-tuner"), {}
    assert (found.verdict, found.witness.mean, found.loss) == ("trapped", [0], found.witness.sd[0] ** 2 / 2)
    exec(found.reproduction, names)
    assert {period.input for period in names["tuner"].history} == {0}
    assert found.draw(tmp_path / "slope.png").read_bytes().startswith(b"\x89PNG")


def test_the_exact_tuner_explores():
    assert audit("exact-tuner").verdict == "no violation found"
