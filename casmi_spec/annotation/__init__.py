"""The laboratory's table: engines' files in, one annotated row for each candidate out."""
