"""The queue of doubts about records: the checks that raise them, and what a curator can decide."""
