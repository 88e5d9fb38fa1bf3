"""Plain baseline channels from spectra (the extra `spectra`). Nothing else depends on them."""
