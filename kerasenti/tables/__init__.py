"""Users' files in and out. Nothing here knows about sentiment."""
