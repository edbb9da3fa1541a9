"""Results written out for readers outside the arena."""
