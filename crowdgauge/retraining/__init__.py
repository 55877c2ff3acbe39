"""Making a site's counter better: keep frames, label them, adapt, and promote only what passes the gate."""
