"""The bazaar's work on records: the fork study and the LLM judge."""
