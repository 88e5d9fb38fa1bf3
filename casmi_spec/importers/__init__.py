"""Engines' own files, turned into candidates tables."""
