"""`staffroom accidentals`: finding symbols, and choosing the workspace's model."""

from pathlib import Path
from typing import Annotated

import typer

from staffroom.cli import options
from staffroom.cli.given_files import GivenFiles
from staffroom.cli.output import print_json, print_lines, print_pages, print_rows
from staffroom.core.workspace.location import workspace_folder

app = typer.Typer(help="Find note heads, accidentals and other signs.", no_args_is_help=True)


@app.command()
def detect(
    files: options.Files,
    classes: Annotated[
        str | None, typer.Option(metavar="all|NAME,...", help="What to find. By default note heads and accidentals.")
    ] = None,
    sensitivity: Annotated[float, typer.Option(help="From -1, for fewer false boxes, to 1, for fewer misses.")] = 0.0,
    as_json: options.Json = False,
    staff_space: options.StaffSpace = None,
    has_music: options.HasMusic = False,
    model: options.Model = None,
    device: options.Device = None,
    scheduler: options.Scheduler = None,
    resume: options.Resume = None,
    workspace: options.Workspace = None,
) -> None:
    """Find every note head and accidental, or other signs. The table gives counts, the JSON every box."""
    from staffroom.core.accidentals.batch_detection import count_columns, detecting
    from staffroom.core.accidentals.finder.finder import SHIPPED_WEIGHTS, Finder
    from staffroom.core.accidentals.finder.request import ALL, Request, as_named_in
    from staffroom.core.workspace.finders.models import Models, stored_finder

    own = None if model else Models(workspace_folder(workspace)).current_file()
    # The device of a cluster's workers need not exist on this machine.
    here = "cpu" if scheduler else device
    finder = stored_finder(own, here) if own else Finder(model or SHIPPED_WEIGHTS, here)
    known = finder.vocabulary
    if own and classes:
        # The database is opened only here, so that the usual call starts quickly.
        from staffroom.core.workspace.workspace import Workspace

        known = as_named_in(known, Workspace(workspace).vocabulary)
    names = classes.split(",") if classes and classes != ALL and not known.find(classes) else classes
    wanted = Request.of(known, names, sensitivity).vocabulary
    work = detecting(finder, wanted, sensitivity, device, staff_space, has_music)
    with GivenFiles() as given:
        columns = count_columns(wanted)
        print_pages(given.results(files, work, scheduler, resume, show_progress=not as_json), columns, as_json)


@app.command()
def retrain(
    minutes: Annotated[float, typer.Option(min=0.001, help="The time budget. The comparison comes on top.")] = 2.5,
    seed: options.Seed = 0,
    device: options.Device = None,
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Train the current model further on the workspace's verified boxes, and switch to it if it is better."""
    from staffroom.core.workspace.finders.retraining import retrain_workspace
    from staffroom.core.workspace.job import CANCELLED, UNDECIDED
    from staffroom.core.workspace.workspace import Workspace

    state = retrain_workspace(Workspace(workspace), minutes, seed, device)
    if as_json:
        print_json({"status": state.status, "model": state.model, "message": state.message})
    else:
        print_lines(
            [state.message, *[f"To switch: staffroom accidentals use {state.model}"] * (state.status == UNDECIDED)]
        )
    if state.status == CANCELLED:
        raise typer.Exit(1)


@app.command()
def models(workspace: options.Workspace = None, as_json: options.Json = False) -> None:
    """List the workspace's models, each with its errors and its parent's on pages that neither trained on."""
    from staffroom.core.workspace.finders.models import Models

    print_rows(Models(workspace_folder(workspace)).table(), as_json)


@app.command()
def use(
    model: Annotated[str, typer.Argument(help="A listed model's name, 'shipped', or a model file to copy in.")],
    workspace: options.Workspace = None,
) -> None:
    """Make a model the workspace's current one. No decision changes."""
    from staffroom.core.workspace.finders.models import Models

    known = Models(workspace_folder(workspace))
    known.use(known.add(model).name if Path(model).is_file() else model)
