"""Tuning a scenario to targets. `study.calibrate` is the way in."""
