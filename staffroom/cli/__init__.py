"""The command line. Commands import the core when they run, so that `--help` loads no torch."""

import atexit
import gc
import io
import sys
from pathlib import Path
from typing import Annotated

import typer

from staffroom.cli import options
from staffroom.cli.accidentals import commands as accidentals_commands
from staffroom.cli.accidentals import labels
from staffroom.cli.accidentals import models as accidentals_models
from staffroom.cli.accidentals import sign_models as signs_models
from staffroom.cli.notes import commands as notes_commands
from staffroom.cli.notes import models as notes_models
from staffroom.cli.output import complain, print_lines
from staffroom.cli.scores import condition, notation_detector, staves
from staffroom.cli.signs import commands as signs_commands
from staffroom.cli.writers import commands as writers_commands
from staffroom.cli.writers import models as writers_models
from staffroom.core.errors import StaffroomError
from staffroom.core.workspace.location import workspace_folder

_OBJECTS_BEFORE_COLLECTING = 50_000
"""New objects after which Python looks for garbage. A judgement: few enough collections while torch loads."""

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
train = typer.Typer(help="Train a model.", no_args_is_help=True)
evaluate = typer.Typer(help="Measure a model on data that it did not train on.", no_args_is_help=True)

app.add_typer(accidentals_commands.app, name="accidentals")
app.add_typer(signs_commands.app, name="signs")
app.add_typer(labels.app, name="labels")
app.add_typer(writers_commands.app, name="writers")
app.add_typer(notes_commands.app, name="notes")
app.add_typer(train, name="train")
app.add_typer(evaluate, name="evaluate")

train.command("accidentals")(accidentals_models.train)
train.command("anchored")(accidentals_models.train_anchored)
train.command("signs")(signs_models.train_signs)
train.command("shapes")(signs_models.train_shapes)
train.command("writers")(writers_models.train)
train.command("staves")(staves.train)
train.command("notes")(notes_models.train)
train.command("pages")(notation_detector.train)
train.command("inspector")(condition.train_inspector)
train.command("sharpener")(condition.train_sharpener)

evaluate.command("accidentals")(accidentals_models.evaluate)
evaluate.command("anchored")(accidentals_models.evaluate_anchored)
evaluate.command("signs")(signs_models.evaluate)
evaluate.command("writers")(writers_models.evaluate)
evaluate.command("staves")(staves.evaluate)
evaluate.command("notes")(notes_models.evaluate)


@app.callback(invoke_without_command=True)
def dashboard(
    context: typer.Context,
    workspace: options.Workspace = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="By default the first free one from 8501.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the dashboard in your browser.")] = True,
    device: options.Device = None,
    share: Annotated[
        bool, typer.Option(help="Let other computers in, by a link for the team and one for students.")
    ] = False,
    new_links: Annotated[bool, typer.Option(help="With --share: lock out the earlier links.")] = False,
    address: Annotated[str | None, typer.Option(help="With --share: listen on this address alone.")] = None,
    base_path: Annotated[str, typer.Option(help="With --share: serve under this path, behind a reverse proxy.")] = "",
) -> None:
    """Find accidentals, identify writers and teach new symbols. Without a command, open the dashboard."""
    if context.invoked_subcommand is None:
        from staffroom.dashboard.server.launcher import launch

        launch(
            workspace_folder(workspace),
            port,
            open_browser=browser,
            share=share,
            new_links=new_links,
            address=address,
            base_path=base_path,
        )


@app.command()
def backup(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")], workspace: options.Workspace = None
) -> None:
    """Copy the workspace, also while it is in use. The copy is a workspace itself."""
    from staffroom.core.workspace.storage.backup import back_up

    back_up(workspace_folder(workspace), folder)
    print_lines([f"Copied to {folder}. Open it with: staffroom --workspace {folder}"])


def _skip_last_collection() -> None:
    """Spare the process a last garbage collection, which would only delay its exit."""
    # Training imports Triton, which would report all that is not collected as a leak.
    if "triton" not in sys.modules:
        gc.freeze()


def main() -> None:
    """Run the `staffroom` command. An error that the user can mend becomes one line and the status 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name in any script must not stop a console that cannot show it.
        sys.stdout.reconfigure(errors="backslashreplace")
    # The collector would go through torch's objects again and again while they load, and once more at the end.
    gc.set_threshold(_OBJECTS_BEFORE_COLLECTING)
    atexit.register(_skip_last_collection)
    try:
        app()
    except (StaffroomError, OSError) as error:
        complain(error)
        sys.exit(1)
