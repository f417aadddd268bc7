"""The tables, plots and posts that pages are made of."""
