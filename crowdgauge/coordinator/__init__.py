"""All that is done once for a site, whichever workers watch its cameras."""
