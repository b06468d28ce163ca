"""`staffroom signs`: searching files for the like of one sign."""

from typing import Annotated

import typer

from staffroom.cli import options
from staffroom.cli.given_files import GivenFiles
from staffroom.cli.output import print_json, print_lines, print_table

app = typer.Typer(help="Search for any sign by one example.", no_args_is_help=True)


def _sides(text: str) -> list[float]:
    try:
        x, y, width, height = map(float, text.split(","))
    except ValueError:
        raise typer.BadParameter("give four numbers with commas, such as 120,340,35,70", param_hint="--box") from None
    return [x, y, width, height]


@app.command()
def find(
    files: options.Files,
    example: Annotated[str, typer.Option(metavar="FILE", help="The score that shows the sign.")],
    box: Annotated[str, typer.Option(metavar="X,Y,W,H", help="The sign's box, in pixels of that page.")],
    page: Annotated[int, typer.Option(min=1, help="The example's page in its file.")] = 1,
    tight: Annotated[bool, typer.Option("--tight", help="Fit boxes to the ink, however loose the example's.")] = False,
    top: Annotated[int, typer.Option(min=1, help="How many matches the table lists. The JSON has all.")] = 20,
    as_json: options.Json = False,
    staff_space: options.StaffSpace = None,
    has_music: options.HasMusic = False,
    device: options.Device = None,
    workspace: options.IgnoredWorkspace = None,
) -> None:
    """Find the signs that look like the one in a box. The table gives the likeliest, the JSON every candidate."""
    sides = _sides(box)
    from staffroom.core.accidentals.search.sign_search import find_signs_as_json
    from staffroom.core.scores.io.reader import read_page

    source = read_page(example, page, staff_space=staff_space, has_music=has_music)
    with GivenFiles() as given:
        results = find_signs_as_json(
            source, sides, given.pages(files, staff_space, has_music, show_progress=True), tight
        )
        if as_json:
            for result in results:
                print_json(result)
            return
        matches = [(result, symbol) for result in results for symbol in result["symbols"]]
        matches.sort(key=lambda match: -match[1]["score"])
        rows = [
            [result["file"], result["page"], ",".join(map(str, symbol["box"])), f"{symbol['score']:.3f}"]
            for result, symbol in matches[:top]
        ]
        print_table(["file", "page", "box", "score"], rows)
        if results and not rows:
            print_lines(["Nothing resembles the example."])
