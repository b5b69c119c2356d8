"""The one table of methods and strategies. Importing it loads no learner."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    knows: str  # what it is given to know, which every comparison states
    reads: tuple[str, ...]  # the keys of [learner] that change what it does
    # Raise it whenever the same log would give other signals or advice. Blocks record it.
    version: int = 1


@dataclass(frozen=True, kw_only=True)
class MethodRow(Row):
    make: str  # what makes its learner, as module:name within `signals`
    # Its arguments after the scenario: seed, interactions, settings, or one setting.
    takes: tuple[str, ...] = ()
    dark: bool = False  # the lamp stays off


def _limit(knows: str, *reads: str) -> MethodRow:
    network = ("signal_prior", *_under("limit", "steps batch layers width learning_rate recency"))
    return MethodRow(knows, network + reads, make="limit:LimitLearner", takes=("settings", "seed"))


def _under(table: str, keys: str) -> tuple[str, ...]:
    return tuple(f"{table}.{key}" for key in keys.split())


_PRIOR_ALONE = "only a prior over signals"
_DYNAMICS = "the scenario's dynamics, but neither the informed response nor the outcome"
_ROLLOUTS = _under("limit", "imitation_weight decoding_weight rollout")

METHOD_TABLE = {
    "align": MethodRow(
        "the informed response, which it aims to draw rather than to convey the hidden value",
        ("adapt", "population_prior"),
        version=3,
        make="population:align_from",
        takes=("adapt", "interactions", "population_prior"),
    ),
    "population": MethodRow(
        "how earlier participants read the lamp, and nothing about the person",
        ("population_prior",),
        make="population:lamp_for_everyone",
        takes=("population_prior",),
    ),
    "fixed": MethodRow(
        "a designer's signal, and nothing about the person", (), make="fixed:FixedLamp"
    ),
    "bayes": MethodRow(
        "each interaction's outcome, and the fixed lamp to start from",
        (),
        version=2,
        make="bayes:BayesLearner",
        takes=("seed",),
    ),
    "prop": _limit(_PRIOR_ALONE, "limit.prior_weight", "limit.gamma"),
    "conv": _limit(_PRIOR_ALONE, "limit.prior_weight"),
    "limit": _limit(_DYNAMICS, *_ROLLOUTS),
    "limit-p": _limit(_DYNAMICS, *_ROLLOUTS, "limit.prior_weight", "limit.gamma"),
    "limit-c": _limit(_DYNAMICS, *_ROLLOUTS, "limit.prior_weight"),
    "none": MethodRow("nothing, and the lamp stays dark", (), make="fixed:DarkLamp", dark=True),
}
OWN_METHOD = MethodRow(
    "the scenario, each whole interaction and any ratings, to use as its author chose",
    (),
    make="own:OwnMethod",
    takes=("settings", "seed"),
)

_UNDERSTOOD = "choices and trust reports, and assumes that its advice was understood"
_PLANNING = ("population_prior", "trust.discount")
_OWN_WEIGHT = (*_PLANNING, "trust.rationality", "trust.robot_weight")

# `trust.strategies.make_adviser` makes them all.
STRATEGY_TABLE = {
    "joint": Row(
        "choices and trust reports, and allows that the lamp may be read backwards", _PLANNING
    ),
    "adaptive": Row(_UNDERSTOOD, (*_PLANNING, "trust.rationality")),
    "non-adaptive": Row(_UNDERSTOOD, _OWN_WEIGHT),
    "non-learner": Row(
        "trust reports, and assumes that the person shares its health weight", _OWN_WEIGHT
    ),
}


def method_row(method: str) -> MethodRow:
    """`method` has been checked, so any other name is a user's own, whose file is its version."""
    return METHOD_TABLE.get(method, OWN_METHOD)
