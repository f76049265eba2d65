"""Checking a whole course: settings, folders, workers, the cache, baselines and fixes."""
