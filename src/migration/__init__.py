"""Bringing over an installation of MO Rag Evaluation."""
