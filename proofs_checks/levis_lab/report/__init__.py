"""The HTML report of an audit. It needs the `report` extra."""
