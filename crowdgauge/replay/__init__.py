"""Recordings played through a site's pipeline, on the video's clock."""
