"""Camera address -> fresh frames."""
