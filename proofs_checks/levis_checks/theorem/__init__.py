"""Builds the Coq development of `proofs_checks/theorem`, and reads what it proves from what."""
