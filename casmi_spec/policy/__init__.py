"""The policy document, its loader, `fit` and `apply`."""
