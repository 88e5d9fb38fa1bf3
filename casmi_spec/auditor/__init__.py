"""Checking a submission, and apart from that, repairing it."""
