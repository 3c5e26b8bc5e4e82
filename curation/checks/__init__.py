"""The queue of candidates about records: the checks that raise them, and what a curator can decide."""
