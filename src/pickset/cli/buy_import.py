"""`pickset buy import` and `download`: make a match table."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pickset.cli.buy_options import CatalogueFile, overrides
from pickset.cli.common import AsJson, Force, group, print_json

if TYPE_CHECKING:
    from pickset.buy.records.account import Account

SOME_FILES_FAILED = 3

app = group()
Out = Annotated[Path, typer.Option(metavar="TABLE", help="The table to write: Parquet if it ends so, otherwise CSV.")]
Workers = Annotated[int | None, typer.Option(min=1, help="Processes to read with. By default up to four.")]


@app.command("import")
def import_(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE_OR_FOLDER...", readable=False, help="What to read.")],
    out: Out,
    catalogue: CatalogueFile = None,
    workers: Workers = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Read on this Dask cluster, which must see the same files.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Make a match table from demos, logs and exports.

    Reads CS2 demos, server logs, exports of CS Demo Manager and in cs2-demo-format, the paper's JSON and match tables,
    plain or packed (gz, bz2, zst, xz, zip, tar). To add to a table, give it as an input too. If some files cannot be
    read, each is named, the rest are imported and the exit code is 3.

    Example: pickset buy import demos/ server.log.gz --out matches.csv
    """
    from pickset.buy.importers.bulk import import_matches

    account = import_matches(
        paths, out, overrides=overrides(catalogue), workers=workers, scheduler=scheduler, quiet=False, force=force
    )
    _report(account, out, as_json)


@app.command()
def download(
    out: Out,
    cache: Annotated[Path | None, typer.Option(metavar="DIR", help="By default your user cache folder.")] = None,
    api: Annotated[str | None, typer.Option(metavar="URL", help="A mirror of api.github.com.")] = None,
    raw: Annotated[str | None, typer.Option(metavar="URL", help="A mirror of raw.githubusercontent.com.")] = None,
    workers: Workers = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Make a match table from about 100 public CS2 maps.

    These are the exports that the shipped model's matches come from. Run it again to resume.

    Example: pickset buy download --out matches.csv
    """
    from pickset.buy.importers.download import API, RAW, download_table

    account = download_table(
        out, cache=cache, api=api or API, raw=raw or RAW, workers=workers, quiet=False, force=force
    )
    _report(account, out, as_json)


def _report(account: Account, out: Path, as_json: bool) -> None:
    if as_json:
        print_json(account)
    else:
        typer.echo(f"{account}\nWrote {out}")
    if account.failed:
        typer.echo("\n  ".join(["These files were not imported:", *account.failures()]), err=True)
        raise typer.Exit(SOME_FILES_FAILED)
