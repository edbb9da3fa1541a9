"""Paid work other than grading a run."""
