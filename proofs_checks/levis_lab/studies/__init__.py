"""Experiments on what the paper promises. They run on the fast engine, and need the `study` extra."""
