"""Results as terminal tables, HTML, Markdown, LaTeX and CSV. Computes nothing."""
