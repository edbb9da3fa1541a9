"""RAG Arena: grade a RAG system's answers against private gold."""

__version__ = "0.1.0"
