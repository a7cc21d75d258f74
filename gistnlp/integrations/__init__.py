"""Adapters for retrieval frameworks. Import `gistnlp.integrations.langchain` or `gistnlp.integrations.llama_index`."""
