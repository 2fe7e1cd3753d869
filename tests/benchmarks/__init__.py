"""Speed and memory, as ratios measured side by side. Run `python -m tests.benchmarks --help`."""
