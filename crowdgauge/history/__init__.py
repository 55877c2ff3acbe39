"""The past: stored figures, events and incidents, and the reports that are made of them."""
