"""Planted faults, which measure what each layer of checking can catch."""
