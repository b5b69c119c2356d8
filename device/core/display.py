"""A signal under a look: its nearest real level, its pixels, and its description."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rooflight.device.core import colours
from rooflight.device.core.colour_names import light_of, to_hex
from rooflight.device.core.errors import RooflightError
from rooflight.device.core.look import DEFAULT_LOOK, Feature, Look, Segment
from rooflight.device.core.scenarios import Floats
from rooflight.device.core.settings import LampSettings

# Each count is a multiple of 6 plus 1, so that 0 and the thirds are exact.
_LEVELS = {"hue": 61, "pulse": 25, "sweep": 25}
_FIELDS: tuple[Feature, ...] = ("hue", "brightness", "pulse", "sweep")  # in the order of `Light`
_GAMMA = 2.2
# A screen cannot go as dim as the lamp and stay plainly lit. This gives amber an L* of 27.
_DIMMEST_ON_SCREEN = 0.3655
_DEFAULT_LAMP = LampSettings()


class Scale:
    """The signals that one feature can show, rising, and its value at each."""

    def __init__(self, signals: Floats, values: Floats) -> None:
        self.signals, self.values = signals, values
        self._edges = (signals[1:] + signals[:-1]) / 2

    def nearest(self, signal: ArrayLike) -> Floats:
        return self.signals.take(self._edges.searchsorted(signal))

    def value(self, signal: Floats) -> Floats:
        return self.values.take(self._edges.searchsorted(signal), axis=0)


class Light(NamedTuple):
    """What each segment shows, with a row for each."""

    colour: Floats  # linear red, green and blue at full duty
    duty: Floats
    pulse_hz: Floats
    sweep_hz: Floats
    sweeps: Floats  # 1 if the segment has a bright spot, even a standing one
    moves: bool  # the look has a pulse or a sweep

    @property
    def rates(self) -> Floats:
        return np.array([self.pulse_hz, self.sweep_hz])

    def frame(self, width: int, phases: Floats) -> Floats:
        """Linear light, [segments, width or 1, 3]. `phases` is the `rates` integrated over time."""
        peak = (self.colour * self.duty[:, None])[:, None]
        return peak * self.shares(width, phases)[..., None] if self.moves else peak

    def shares(self, width: int, phases: Floats) -> Floats:
        """How much of its segment's light each pixel gives, [segments, width]."""
        spot = swell(self.sweeps[:, None] * (positions(width) - phases[1][:, None]))
        return swell(phases[0])[:, None] * spot


class _Plan(NamedTuple):
    """What `Display.light` need not work out again for each signal."""

    resting: Light
    # For each driven feature: its field in `Light`, its scale, its channels and their segments.
    driven: list[tuple[int, Scale, NDArray[np.intp], NDArray[np.intp]]]


class Display:
    def __init__(self, lamp: LampSettings = _DEFAULT_LAMP, look: Look = DEFAULT_LOOK) -> None:
        self.look, self._lamp = look, lamp
        # Whole percents of duty, as lgpio allows no finer. Never 0: off means no signal.
        self._duties = np.arange(lamp.dimmest_percent, lamp.brightest_percent + 1) / 100
        self._shares = _stretched(colours.lightness(self._duties)) / 2 + 0.5
        self.scale: Callable[[Feature], Scale] = functools.cache(self._scale)
        self._plan = functools.cache(self._make_plan)
        self._light = functools.lru_cache(maxsize=256)(self._make_light)

    def quantise(self, signal: Floats) -> Floats:
        """What the lamp really shows when asked for `signal`."""
        features = self.look.channels
        shown = self.scale(features[0]).nearest(signal)
        for first, feature in enumerate(features[1:], 1):
            shown[first :: len(features)] = self.scale(feature).nearest(
                signal[first :: len(features)]
            )
        return shown

    def light(self, signal: Floats) -> Light:
        """Its arrays are shared between calls."""
        return self._light(*signal.tolist())

    def _make_light(self, *levels: float) -> Light:
        plan, signal = self._plan(len(levels)), np.array(levels)
        fields: list[Any] = list(plan.resting)
        for field, scale, channels, segments in plan.driven:
            fields[field] = fields[field].copy()
            fields[field][segments] = scale.value(signal[channels])
        return Light(*fields)

    def resting(self, feature: Feature) -> Floats:
        """The value of a feature that no channel drives."""
        pinned = getattr(self.look, feature) if self.look.pins(feature) else None
        if feature == "hue":
            return np.array(light_of(pinned or self._lamp.colour))
        if feature == "brightness":
            return np.asarray(self._duties[self._level(1 if pinned is None else pinned)])
        return np.asarray(pinned or 0.0)

    def describe(self, signal: Floats) -> list[Segment]:
        """For screens and simulators, from the left."""
        light = self.light(signal)
        rows = zip(
            self._on_screen(light).tolist(),
            light.pulse_hz,
            light.sweep_hz,
            light.sweeps,
            strict=True,
        )
        return [
            Segment(
                to_hex(*colour),
                round(float(pulse), 4),
                round(float(sweep), 4) if sweeps else None,
            )
            for colour, pulse, sweep, sweeps in rows
        ]

    def picture(self, signal: Floats, width: int = 1, seconds: float = 0.0) -> Floats:
        """sRGB from 0 to 1, [segments, width, 3], as a screen draws it after so many seconds."""
        light = self.light(signal)
        peak = [list(bytes.fromhex(segment.colour[1:])) for segment in self.describe(signal)]
        opacity = light.shares(width, light.rates * seconds)[..., None] ** (1 / _GAMMA)
        return np.asarray(opacity * np.array(peak)[:, None] / 255)

    def _on_screen(self, light: Light) -> Floats:
        """Equal steps of lightness, as on the lamp, over the range that a screen has."""
        share = np.interp(light.duty, self._duties, self._shares)
        full = light.colour @ colours.LUMINANCE
        wanted = colours.lightness(full) * (_DIMMEST_ON_SCREEN + share * (1 - _DIMMEST_ON_SCREEN))
        return np.asarray(light.colour * (((wanted + 16) / 116) ** 3 / full)[:, None])

    def _make_plan(self, channels: int) -> _Plan:
        look, layout = self.look, self.look.layout(channels)
        colour, duty, pulse, sweep = (
            np.array([self.resting(feature)] * len(layout)) for feature in _FIELDS
        )
        sweeps = (np.array(["sweep" in driven for driven in layout]) | (sweep != 0)) * 1.0
        plan = _Plan(Light(colour, duty, pulse, sweep, sweeps, look.moves), [])
        for field, feature in enumerate(_FIELDS):
            if pairs := [(each[feature], at) for at, each in enumerate(layout) if feature in each]:
                drivers, segments = np.array(pairs).T
                plan.driven.append((field, self.scale(feature), drivers, segments))
        return plan

    def _level(self, share: float) -> int:
        return int(np.abs(self._shares - share).argmin())

    def _scale(self, feature: Feature) -> Scale:
        low, high = self.look.ends(feature)
        if feature == "brightness":
            first, last = self._level(low), self._level(high)
            if first == last:
                raise RooflightError(
                    f"look: this lamp has only one level of brightness from {low} to {high}"
                )
            duties = self._duties[min(first, last) : max(first, last) + 1]
            duties = duties if first < last else duties[::-1]
            return Scale(_stretched(colours.lightness(duties)), duties)
        count = _LEVELS[feature]
        signals = np.arange(1 - count, count, 2) / (count - 1)
        if feature == "hue":
            return Scale(signals, colours.equal_steps(low, high, count))
        if feature == "pulse":  # rates are told apart by their ratio
            return Scale(signals, np.geomspace(low, high, count))
        return Scale(signals, (low + high) / 2 + signals * (high - low) / 2)


def swell(cycles: Floats) -> Floats:
    """The share of the light at a phase of a pulse or a sweep. It is 1 at 0, and never dark."""
    return np.asarray((0.7 + 0.3 * np.cos(2 * np.pi * cycles)) ** _GAMMA)


def positions(width: int) -> Floats:
    """Of a segment's pixels, from -0.5 at its left edge to 0.5 at its right."""
    return (np.arange(width) + 0.5) / width - 0.5


def _stretched(values: Floats) -> Floats:
    return np.asarray(2 * (values - values[0]) / (values[-1] - values[0]) - 1)
