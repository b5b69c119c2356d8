"""Scenarios: the ranges, dynamics and outcome of one task."""

from device.scenarios.base import Array, Namespace, Scenario
from device.scenarios.spaces import Box, Choice, Floats

__all__ = ["Array", "Box", "Choice", "Floats", "Namespace", "Scenario"]
