"""Finding the entries of a word list in posts: by stem and clitics, across gaps, and through disguises."""
