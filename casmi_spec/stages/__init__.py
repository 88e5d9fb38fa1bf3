"""The parts of a policy: gates, rankings and slot rules, one kind a file."""
