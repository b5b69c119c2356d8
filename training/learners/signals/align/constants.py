"""The tuned numbers of `align`. The benchmark of signals ablates each one."""

from typing import NamedTuple


class Constants(NamedTuple):
    # Any person. Signals and responses are on scales from -1 to 1.
    judgement: float = 0.18  # the typical error in judging a level, as measured on real people
    slips: float = 0.04  # the share of responses that are random, likewise
    backwards: float = 0.17  # of those who expect the fixed lamp, the share who reverse it
    ignoring: float = 0.02  # the prior chance that the lamp makes no difference
    change: float = 0.002  # the chance, at each step, of a new reading or habit
    wavering: float = 0.3  # how much of a reading is lost when someone wavers, or comes back

    # Someone who chooses among a few responses.
    steady: float = 0.3  # the share of people with no habit, and of those who learn at each step
    habit: float = 0.8  # how often a habit is acted on; a reading that holds less often is vague
    learning: float = 0.25  # the share of the way to the right answer that a learner goes
    stay_bonus: float = 0.1  # for the signal last shown, against the log chance of a mistake
    end_bonus: float = 0.5  # likewise for the ends of the range
    plain_bonus: float = 0.025  # likewise for teaching the fixed lamp, by interaction of the block
    patience: float = 2.0  # the interactions of guessing after which that bonus is given
    head_start: float = 0.1  # the share of a block for which it is given before any guessing

    # Someone whose response is graded.
    usual: float = 0.3  # how far the first guess at any reading leans towards the designer's
    margin: float = 0.01  # the median shortfall of a response that was meant for beyond its limit
    noise: float = 0.42  # the first guess at their noise, if they read the lamp in their own way
    noise_rate: float = 0.1  # how fast the estimate of their noise moves
    curve: float = 0.15  # the prior spread of the bend in their sense of brightness
    overdrive: float = 0.3  # how far to aim past a limit, so that a noisy response stays at it
