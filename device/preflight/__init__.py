"""Commissioning a rig: the checks before a session, and the lamp's calibration."""
