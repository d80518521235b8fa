"""Cues: blocks of a few hand-chosen columns."""
