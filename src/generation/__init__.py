"""Making gold from documents, and collecting answers from a live system."""
