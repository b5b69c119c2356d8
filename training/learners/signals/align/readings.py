"""The prior for choices: a fixed sample of readings of the lamp, and a few habits.

A reading is a few remembered signals, each with its answer in every context. The person misjudges
the lamp a little, and gives the answer of the remembered signal that seems nearest.
"""

from collections.abc import Iterator

import numpy as np

from rooflight.device.core.scenarios import Array, Floats
from rooflight.training.learners.signals.align.cells import Cells
from rooflight.training.learners.signals.align.constants import Constants
from rooflight.training.learners.signals.align.model import nearest

# Errors of judgement, as multiples of the typical one. The last two are of a lamp half learned.
_ERRORS = (0.25, 0.7, 1, 1.5, 2.2, 3.2)


def habits(constants: Constants, timed: bool) -> dict[str, Array]:
    """Each trait as a column [habits, 1]. The first habit has no trait, and the rest one each."""
    traits = {
        "learns": constants.learning,  # that this level calls for the right answer
        "shifts": constants.habit,  # to the opposite reading after a mistake
        "repeats": constants.habit,  # the last answer while the lamp holds
        "links": constants.habit,  # the levels shown with the cue, once that is revealed
        "watches": constants.habit,  # the states, which may give the answer away
        "wavers": constants.wavering,  # to a new reading between interactions
        "ignores": 1.0,  # the lamp, and acts on a new guess in each interaction
    }
    table = np.vstack([np.zeros(len(traits)), np.diag([*traits.values()])])
    columns = dict(zip(traits, table.T[..., None], strict=True))
    columns["wavers"] += columns["ignores"]
    columns["lags"] = np.maximum(columns["repeats"], constants.habit * timed)
    if timed:  # nothing tells whether a response is right until the end, and most people watch
        columns["watches"][1:] = constants.habit
        # So learners learn only then: they link the lamp with the cue, and half turn it round.
        columns["links"][1], columns["shifts"][1] = constants.habit, 1 / 2
        columns |= {name: 0 * columns[name] for name in ("learns", "repeats")}
    share = np.full(len(table), (1 - 2 * constants.steady - constants.ignoring) / (len(table) - 3))
    share[:2], share[-1] = constants.steady, constants.ignoring
    return columns | {"share": share[:, None]}


def readings(cells: Cells, constants: Constants) -> tuple[Array, Array, Array]:
    """Each reading's chance of each cell's answer, its share, and whether it is blind to the lamp.

    The second half of the readings are the opposites of the first, and the last answers at random.
    """
    rng, (contexts, levels, answers) = np.random.default_rng(0), cells.shape
    glances = rng.standard_normal((32, *cells.levels.shape))
    # People judge the ends of a range best.
    glances = np.concatenate([glances, -glances]) * (1.2 - 0.6 * cells.levels**2)
    tables, shares = [], []
    for share, error, signals, meant in _remembered(cells, rng):
        seen = cells.levels + glances * constants.judgement * error
        private = signals is not cells.fixed
        reverses = 0.25 if private else constants.backwards
        for sign, chance in ((1, 0.25 if private else 1 - reverses), (-1, reverses)):
            taken = [nearest(np, sign * seen.reshape(-1, seen.shape[2]), each) for each in signals]
            given = np.take_along_axis(meant, np.array(taken), 1).reshape(contexts, -1, levels)
            tables.append(np.eye(answers)[given].mean(axis=1))
            shares.append([share * chance, share * chance * private])
    # Whoever ignores the lamp acts on a guess at the cue, or at random.
    guesses = [*np.eye(answers)[cells.right.T], np.full((contexts, answers), 1 / answers)]
    blind = np.arange(len(tables) + len(guesses)) >= len(tables)
    tables += [guess[:, None].repeat(levels, axis=1) for guess in guesses]
    prior = np.array(shares + [[constants.ignoring / len(guesses) / 2] * 2] * len(guesses))
    table = np.concatenate([tables, np.flip(tables, axis=-1)]).reshape(prior.size, -1)
    return table, prior.T.ravel() / prior.sum(), np.tile(blind, 2)


def _remembered(cells: Cells, rng: np.random.Generator) -> Iterator[tuple[Array, ...]]:
    """Each reading's share, error, signals [context, n, channels] and answers [context, n]."""
    contexts, cues, channels = cells.fixed.shape
    count = int(np.clip(4096 // np.prod(cells.shape), 16, 96))  # fewer where each is large

    def spread(number: int) -> Floats:
        """Signals that differ in one channel or, for half of all people, in all."""
        places = np.arange(number)[:, None] + rng.random((number, channels))
        heeded = np.eye(channels)[rng.integers(channels)] if rng.random() < 0.5 else 1
        return np.array([rng.permuted(2 * places / number - 1, axis=0) * heeded] * contexts)

    for error in _ERRORS:  # a third of all the shares: they expect the fixed lamp's own signals
        yield 1 / 16, error, cells.fixed, cells.right
    for n in range(count):  # four ninths have a private signal for each cue
        yield 1 / 2 / count, _ERRORS[n % 4], spread(cues), cells.right
    for n in range(count // 4):  # the rest have one for each answer, such as a threshold
        signals = spread(cells.answers) + rng.uniform(-0.4, 0.4)
        yield 1 / 4 / (count // 4), _ERRORS[n % 4], signals, np.indices(cells.shape[::2])[1]
