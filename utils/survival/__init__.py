"""Crashes, a crowd, a full disk and damage, with a ledger of all that was acknowledged."""
