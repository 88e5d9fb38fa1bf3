"""Cases that pin the metric down, and running them against a program in any language."""
