"""Candidates, truths, molecules and submissions: reading, identity and writing."""
