"""Which model serves a site: checking one, promoting it, and getting it to every worker."""
