"""Other services' requests and answers, so that their clients need only a new base address."""
