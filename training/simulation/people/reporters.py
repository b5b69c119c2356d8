"""Simulated people's trust, and what they say about it.

A reporter is made from a random generator, which draws its traits. `experience(good)` moves its
`trust`, and `report()` gives what it would enter, or None. `REPORTERS` names the kinds that
are rated by trial. They share no code with the models that are scored on them.
"""

import math
from collections.abc import Callable

from numpy.random import Generator


def _unit(value: float) -> float:
    return min(max(value, 0.0), 1.0)


class Reporter:
    """Reports its trust on a slider, with an unsteady hand."""

    trust: float
    step = 0.01

    def __init__(self, rng: Generator) -> None:
        self.rng = rng
        self.noise = rng.uniform(0.01, 0.06)

    def experience(self, good: bool) -> None:
        raise NotImplementedError

    def report(self) -> float | None:
        return self._on_slider(self.trust + self.rng.normal(0, self.noise))

    def _on_slider(self, value: float) -> float:
        return round(round(_unit(value) / self.step) * self.step, 6)


class BetaCounter(Reporter):
    """The paper's model of trust. Each kind draws its own starting counts and gains."""

    alpha: float
    beta: float
    ws: float
    wf: float

    def experience(self, good: bool) -> None:
        self.alpha += self.ws * good
        self.beta += self.wf * (not good)
        self.trust = self.alpha / (self.alpha + self.beta)


class Steady(BetaCounter):
    """The paper's Beta counter, and nothing more."""

    def __init__(self, rng: Generator) -> None:
        super().__init__(rng)
        self.alpha, self.beta = rng.uniform(20, 120), rng.uniform(5, 60)
        self.ws, self.wf = rng.uniform(5, 25), rng.uniform(8, 28)
        self.trust = self.alpha / (self.alpha + self.beta)


class Disbelieving(Steady):
    """Starts low, gives little credit for good advice, and has moods."""

    def __init__(self, rng: Generator) -> None:
        super().__init__(rng)
        self.alpha, self.beta = rng.uniform(1, 20), rng.uniform(30, 90)
        self.ws, self.wf = rng.uniform(1, 6), rng.uniform(12, 35)
        self.trust = self.alpha / (self.alpha + self.beta)
        self.mood = 0.0

    def experience(self, good: bool) -> None:
        super().experience(good)
        self.mood = 0.9 * self.mood + self.rng.normal(0, 0.025)
        self.trust = _unit(self.trust + self.mood)


class Swinging(Reporter):
    """Drops far at bad advice, by a different amount each time, and is soon won back."""

    def __init__(self, rng: Generator) -> None:
        super().__init__(rng)
        self.trust = rng.uniform(0.3, 0.9)
        self.floor, self.ceiling = rng.uniform(0, 0.3), rng.uniform(0.75, 1.1)
        self.rise, self.fall = rng.uniform(0.15, 0.6), rng.uniform(0.25, 0.8)

    def experience(self, good: bool) -> None:
        goal, rate = (self.ceiling, self.rise) if good else (self.floor, self.fall)
        share = self.rng.beta(3 * rate, 3 * (1 - rate))
        self.trust = _unit(self.trust + share * (goal - self.trust))


class Forgetful(Reporter):
    """Judges by the last few pieces of advice alone."""

    def __init__(self, rng: Generator) -> None:
        super().__init__(rng)
        self.trust = self.first_impression = rng.uniform(0.3, 0.9)
        self.span, self.openness = int(rng.integers(3, 11)), rng.uniform(0.4, 0.9)
        self.recent: list[bool] = []

    def experience(self, good: bool) -> None:
        self.recent = [*self.recent, good][-self.span :]
        evidence = sum(outcome - self.first_impression for outcome in self.recent) / self.span
        self.trust = self.first_impression + self.openness * evidence


class Drifting(Reporter):
    """Nudges the slider up or down from where it was, and now and then thinks again."""

    step = 0.02

    def __init__(self, rng: Generator) -> None:
        super().__init__(rng)
        self.noise = 0.005
        self.trust = rng.uniform(0.2, 0.9)
        self.up = rng.uniform(0.01, 0.05)
        self.down = self.up * rng.uniform(1.5, 5)

    def experience(self, good: bool) -> None:
        move = (self.up if good else -self.down) * self.rng.exponential()
        if self.rng.random() < 0.04:
            move += self.rng.normal(0, 0.15)
        self.trust = _unit(self.trust + move)


class Sticky(Reporter):
    """Leaves the slider where it is until it feels wrong."""

    def __init__(self, rng: Generator) -> None:
        super().__init__(rng)
        self.trust = rng.uniform(0.3, 0.9)
        self.rise = rng.uniform(0.03, 0.15)
        self.fall = self.rise * rng.uniform(1, 2.5)
        self.tolerance = rng.uniform(0.05, 0.2)
        self.slider = self._on_slider(self.trust)

    def experience(self, good: bool) -> None:
        self.trust += self.rise * (1 - self.trust) if good else -self.fall * self.trust

    def report(self) -> float | None:
        if self.rng.random() > 0.9 * math.exp(
            -(((self.trust - self.slider) / self.tolerance) ** 2)
        ):
            self.slider = self._on_slider(self.trust + self.rng.normal(0, self.noise))
        return self.slider


class Settled(Reporter):
    """Has a level of their own, which wanders slowly and may follow the adviser's record."""

    def __init__(self, rng: Generator) -> None:
        super().__init__(rng)
        self.trust = self.level = rng.uniform(0.15, 0.95)
        self.wander, self.regard = rng.uniform(0.005, 0.03), max(rng.uniform(-0.5, 0.5), 0)
        self.record = 0.0

    def experience(self, good: bool) -> None:
        self.level = _unit(self.level + self.rng.normal(0, self.wander))
        self.record += (good - 0.75 - self.record) / 10
        self.trust = _unit(self.level + self.regard * self.record)


class _Retold(Reporter):
    """Any kind of person, asked in another way."""

    def __init__(self, rng: Generator) -> None:
        super().__init__(rng)
        kinds = (Steady, Disbelieving, Swinging, Forgetful)
        self.person = kinds[rng.integers(len(kinds))](rng)
        self.trust = self.person.trust

    def experience(self, good: bool) -> None:
        self.person.experience(good)
        self.trust = self.person.trust


class Coarse(_Retold):
    """Answers on a scale of 5, 7 or 11 points."""

    def __init__(self, rng: Generator) -> None:
        super().__init__(rng)
        self.step = 1 / int(rng.choice([4, 6, 10]))


class Sparse(_Retold):
    """Answers after only some of the trials."""

    def __init__(self, rng: Generator) -> None:
        super().__init__(rng)
        self.answers = rng.uniform(0.15, 0.5)

    def report(self) -> float | None:
        return super().report() if self.rng.random() < self.answers else None


REPORTERS: dict[str, Callable[[Generator], Reporter]] = {
    kind.__name__.lower(): kind
    for kind in (Steady, Disbelieving, Swinging, Forgetful, Drifting, Sticky, Coarse, Sparse)
}
