"""Write a melody on a staff, and have it read, engraved and played."""

from staffroom.core.notes.datasets.signs import SIGN_NAMES
from staffroom.core.workspace.classroom.manuscript_paper import MIDDLE_LINES, PAPER_WIDTH
from staffroom.dashboard.server.workspaces import base_url
from staffroom.dashboard.widgets.classroom.session import open_classroom
from staffroom.dashboard.widgets.common import showing_samples
from staffroom.dashboard.widgets.scripts import mount
from staffroom.sample_data.melody import sample_paper

workspace, sketchbook = open_classroom("write")
if showing_samples() and not sketchbook.paper():
    sketchbook.keep_paper(sample_paper())
paper = {"base": base_url(workspace.folder), "width": PAPER_WIDTH, "middleLines": MIDDLE_LINES, "names": SIGN_NAMES}
mount("write", paper, key=f"write{showing_samples()}")
