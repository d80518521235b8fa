"""Scores, intervals and measures of calibration."""
