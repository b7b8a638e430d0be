from pathlib import Path

import click

from ballotocr.errors import UsageError

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("blanks", metavar="BLANK...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The layout to write.")
@click.option("--names", type=EXISTING_FILE, help="The options' names, one a line, in the order of their numbers.")
@click.option("--size", metavar="PAPER", help="A4, A5, A3, Letter, Legal, B5, or millimetres such as 185x260.")
@click.option("--turn", type=click.Choice([0, 90, 180, 270]), default=0, help="Degrees clockwise to set it upright.")
@click.option("--all-boxes", is_flag=True, help="Keep lone boxes that look as if they were for writing.")
@click.option("--unmarked", is_flag=True, help="Take what looks like a vote to be part of the print.")
@click.option("--force", is_flag=True, help="Replace the layout and its pictures if they exist.")
def command(
    blanks: tuple[Path, ...],
    out: Path,
    names: Path | None,
    size: str | None,
    turn: int,
    all_boxes: bool,
    unmarked: bool,
    force: bool,
) -> None:
    """Draft a layout from an existing ballot.

    BLANK is a scan, photo or PDF of the unmarked ballot; give every printed side. If nobody kept a blank, give
    about a dozen marked sheets, or a folder of them.
    """
    from ballotocr.paper.detect import survey_files, write_draft
    from ballotocr.paper.detect.sizes import parse_size

    if out.exists() and out.stat().st_size and not force:
        raise UsageError(f"{out} exists. Choose another name, or add --force to replace it.")
    listed = _names_in(names) if names else None
    files = _files(blanks)
    surveys = survey_files(files, parse_size(size) if size else None, turn // 90, all_boxes, unmarked)
    draft, pictures = write_draft(surveys, out, listed, files)
    options = [option for contest in draft.layout.contests for option in contest.options]
    cells = sum(len(option.columns) for option in options)
    totals = f"Pages: {len(pictures)}. Contests: {len(draft.layout.contests)}. Options: {len(options)}. Cells: {cells}."
    click.echo(f"Wrote {out}. {totals}")
    click.echo("\nGuessed:")
    for guess in draft.guesses:
        click.echo(f"  {guess}")
    click.echo(
        f"\nCompare {', '.join(map(str, pictures))} with the paper, then correct the draft: ballotocr edit {out}"
    )


def _files(paths: tuple[Path, ...]) -> list[Path]:
    files = [file for path in paths for file in (sorted(path.glob("[!.]*.*")) if path.is_dir() else [path])]
    if not files:
        raise UsageError(f"{paths[0]} holds no files. Give a scan, photo or PDF of the ballot.")
    return files


def _names_in(path: Path) -> list[str]:
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8, with one name a line.") from None
    return [" ".join(line.split()) for line in lines if line.strip()]
