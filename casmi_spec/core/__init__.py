"""What every layer shares: errors, settings, metric profiles, result types and array helpers."""
