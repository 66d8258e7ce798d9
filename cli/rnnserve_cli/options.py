"""Arguments that several commands share."""

from pathlib import Path

import click

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


def check_encoding(
    _context: click.Context, _option: click.Parameter, name: str | None
) -> str | None:
    try:
        if name is not None:
            "".encode(name)
    except LookupError:
        raise click.BadParameter(
            f"{name} is no encoding; try utf-8, gb18030, big5 or utf-16"
        ) from None
    return name


encoding = click.option(
    "--encoding",
    metavar="NAME",
    callback=check_encoding,
    help="The files' encoding, such as gb18030.  [default: detected]",
)
target = click.option(
    "--target", metavar="HOST:PORT", help="A server to ask.  [default: run in this process]"
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print a JSON object on each line.")
