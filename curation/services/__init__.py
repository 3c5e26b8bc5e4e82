"""Outside services, which are asked only when a curator says so."""
