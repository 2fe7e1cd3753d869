"""`levis claims`."""

from typing import Annotated

import typer

from levis_lab.cli.output import Json, console, print_json, say, table

app = typer.Typer()


@app.command()
def claims(
    id: Annotated[
        str | None, typer.Argument(help="A claim's id, or its number in the paper, such as D.7.")
    ] = None,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print the table of docs/claims.md.")] = False,
    json: Json = False,
) -> None:
    """List the paper's results, or show one with its premises, code and tests."""
    from levis.errors import InputError
    from levis_checks.register import ENTRIES, markdown_table

    entries = [
        entry
        for entry in ENTRIES.values()
        if id in (None, entry.id, *entry.paper, *(name.split()[-1].strip("()") for name in entry.paper))
    ]
    if not entries:
        raise InputError(f"there is no claim {id!r}; `levis claims` lists them")
    if markdown:
        typer.echo(markdown_table())
    elif json:
        print_json({"claims": entries})
    elif id is None:
        listing = table("id", "paper", "status", "in Coq")
        for entry in entries:
            listing.add_row(entry.id, ", ".join(entry.paper), entry.status, entry.coq or entry.why_not_in_coq)
        console().print(listing)
    else:
        for entry in entries:
            say(entry.id, style="bold")
            for name, value in list(vars(entry).items())[1:]:
                text = ", ".join(value) if isinstance(value, tuple) else value
                say(f"  {name.replace('_', ' '):<15} {text or 'none'}")
