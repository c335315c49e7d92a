"""Luck, and the sources of variance. `study.study_variance` is the way in."""
