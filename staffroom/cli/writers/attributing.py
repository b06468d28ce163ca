"""The commands of `staffroom writers` that judge pages."""

import uuid
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from staffroom.cli import options
from staffroom.cli.given_files import GivenFiles
from staffroom.cli.output import complain, page_progress, print_json, print_lines, print_pages, print_rows
from staffroom.core.errors import StaffroomError
from staffroom.core.text import file_stem

if TYPE_CHECKING:
    from staffroom.core.scores.page import Page
    from staffroom.core.writers.attribution.attribution import Attribution
    from staffroom.core.writers.attribution.gallery import Gallery


def identify(
    files: options.Files,
    as_json: options.Json = False,
    method: options.Method = "default",
    reports: Annotated[
        Path | None, typer.Option(file_okay=False, help="A folder for each page's HTML report and CSV of votes.")
    ] = None,
    staff_space: options.StaffSpace = None,
    has_music: options.HasMusic = False,
    model: options.Model = None,
    device: options.Device = None,
    scheduler: options.Scheduler = None,
    resume: options.Resume = None,
    workspace: options.Workspace = None,
) -> None:
    """Rank the enrolled hands for each page. The JSON also has each patch's vote."""
    from staffroom.core.batches.work import PageWork
    from staffroom.core.writers.batch_identification import attributed, identifying

    if method == "default":
        work = identifying(
            _gallery(workspace, model, "cpu" if scheduler else device), model, device, staff_space, has_music, reports
        )
    elif scheduler or resume:
        raise typer.BadParameter("--scheduler and --resume are for the default method")
    else:
        judge = _hattori(workspace, model, device)
        work = PageWork(
            uuid.uuid4().hex, lambda: lambda page: attributed(judge(page), bool(reports)), staff_space, has_music
        )
    with GivenFiles() as given:
        results = given.results(files, work, scheduler, resume, show_progress=not as_json)
        columns = ["writer", "confidence", "closest (score, votes)"]
        print_pages((_write_reports(each, reports) if reports else each for each in results), columns, as_json)


def changes(
    files: options.Files,
    as_json: options.Json = False,
    has_music: options.HasMusic = False,
    workspace: options.Workspace = None,
) -> None:
    """Follow the hands through the pages of a manuscript, and list the staff at which each takes over."""
    from staffroom.core.writers.attribution.manuscript import follow_hands

    gallery = _gallery(workspace)
    with GivenFiles() as given:
        pages = given.pages(files, None, has_music, show_progress=not as_json)
        manuscript = follow_hands(gallery, gallery.encoder.describe_all(pages, given.fail))
        written = {staff.page for staff in manuscript.staves}
        for index, (title, answer) in enumerate(zip(manuscript.titles, manuscript.pages, strict=True)):
            if index not in written:
                complain(f"{title}, was left out: {answer.note}")
        starts = [*manuscript.staves[:1], *(after for _, after in manuscript.changes)]
        print_rows(
            [
                {
                    "page": manuscript.titles[staff.page],
                    "staff": staff.number,
                    "writer": staff.writer or (None if as_json else "none of these"),
                }
                for staff in starts
            ],
            as_json,
        )


def compare(
    first: Path,
    second: Path,
    as_json: options.Json = False,
    has_music: options.HasMusic = False,
    workspace: options.IgnoredWorkspace = None,
) -> None:
    """Say how likely it is that one hand wrote the first pages of two files."""
    from staffroom.core.scores.io.reader import read_page
    from staffroom.core.writers.attribution.comparison import compare_pages

    comparison = compare_pages(read_page(first, has_music=has_music), read_page(second, has_music=has_music))
    figures = {"similarity": comparison.similarity, "probability": comparison.probability, **comparison.families}
    if as_json:
        print_json({**figures, "likelihood_ratio": comparison.likelihood_ratio, "same_music": comparison.same_music})
    else:
        print_lines([f"{comparison.answer}. {comparison.summary()}", ""])
        print_rows([{"symbols": name, "similarity": value} for name, value in comparison.families.items()], False)


def group(
    files: options.Files,
    hands: Annotated[int | None, typer.Option(min=1, help="By default as many as there seem to be.")] = None,
    as_json: options.Json = False,
    has_music: options.HasMusic = False,
    workspace: options.IgnoredWorkspace = None,
) -> None:
    """Sort pages by hand, without any being enrolled."""
    from staffroom.core.writers.attribution.grouping import group as group_described
    from staffroom.core.writers.encoder.model import shipped_encoder

    with GivenFiles() as given:
        encoder, pages = shipped_encoder(), given.pages(files, None, has_music, show_progress=not as_json)
        grouping = group_described(encoder.describe_all(pages, given.fail), encoder, hands)
        for title in grouping.left_out:
            complain(f"{title}, was left out: no writing that could be judged was found")
        print_rows(
            [
                {"page": grouping.titles[index], "group": number}
                for number, members in enumerate(grouping.groups, 1)
                for index in members
            ],
            as_json,
        )


def _gallery(workspace: Path | None, model: Path | None = None, device: str | None = None) -> Gallery:
    """The workspace's enrolled hands. It is an error if there are none."""
    from staffroom.core.workspace.workspace import Workspace
    from staffroom.core.writers.encoder.model import SHIPPED_WEIGHTS, Encoder

    with page_progress("Describing the enrolled pages") as show:
        gallery = Workspace(workspace).hands.gallery(Encoder(model or SHIPPED_WEIGHTS, device), show)
    if not gallery.references:
        raise StaffroomError(
            "No hand is enrolled in this workspace. Enrol one with: staffroom writers enrol NAME FILE..."
        )
    return gallery


def _hattori(workspace: Path | None, model: Path | None, device: str | None) -> Callable[[Page], Attribution]:
    """A function that identifies a page by Hattori's network: the one in `model`, or else the workspace's."""
    from staffroom.core.workspace.workspace import Workspace
    from staffroom.core.workspace.writers.hattori_job import identify, trained_model
    from staffroom.core.writers.hattori.hattori_model import HattoriModel

    if model:
        return HattoriModel(model, device).identify
    opened = Workspace(workspace)
    # A network that is missing or damaged is reported before any page is read.
    trained_model(opened, device)
    return lambda page: identify(opened, page, device)


def _write_reports(result: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Write the reports that a page's result holds into the folder, never over an earlier file.

    A result from a journal has had its reports written, and holds none.
    """
    from staffroom.core.batches.work import FILES

    folder.mkdir(parents=True, exist_ok=True)
    stem = f"{file_stem(Path(result['json']['file']).stem)}-p{result['json']['page']:03}"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    name = next(name for name in names if not any((folder / f"{name}.{kind}").exists() for kind in ("html", "csv")))
    for kind, text in result.get(FILES, {}).items():
        (folder / f"{name}.{kind}").write_bytes(text.encode(errors="replace"))
    return result
