"""Scenarios: the ranges, dynamics and outcome of one task."""

from device.scenarios.base import Scenario
from device.scenarios.spaces import Array, Box, Choice, Floats, Namespace

__all__ = ["Array", "Box", "Choice", "Floats", "Namespace", "Scenario"]
