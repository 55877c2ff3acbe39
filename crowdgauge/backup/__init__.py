"""All that a site has stored, as one ZIP file."""
