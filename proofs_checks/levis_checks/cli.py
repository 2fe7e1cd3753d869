"""The released home of the `levis` command, which scripts installed by an earlier release still import."""

from importlib import import_module


def main(arguments: list[str] | None = None) -> None:
    import_module("levis_lab.cli").main(arguments)
