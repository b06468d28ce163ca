"""A workspace: one folder that can be copied or moved."""

from staffroom.core.accidentals.finder import Finder, shipped_finder
from staffroom.core.errors import UnusableFileError
from staffroom.core.files import FilePath
from staffroom.core.workspace.database import Database
from staffroom.core.workspace.hands import Hands
from staffroom.core.workspace.labels import Labels, ModelRun
from staffroom.core.workspace.library import Library, StoredPage
from staffroom.core.workspace.location import workspace_folder
from staffroom.core.workspace.sketchbook import Sketchbook


class Workspace:
    """Opens the folder, and makes an empty workspace where there is none."""

    def __init__(self, folder: FilePath | None = None) -> None:
        self.folder = workspace_folder(folder)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UnusableFileError(self.folder, f"cannot be a workspace ({error.strerror})") from error
        self._database = Database(self.folder / "staffroom.sqlite")
        self.library = Library(self._database, self.folder / "files")
        self.labels = Labels(self._database)
        self.hands = Hands(self._database, self.library)

    def sketchbook(self, owner: str) -> Sketchbook:
        return Sketchbook(self._database, owner)

    def find_symbols(self, page: StoredPage, finder: Finder | None = None) -> ModelRun:
        """Store the finder's proposals for a page, unless it has already seen the page at this staff space."""
        finder = finder or shipped_finder()
        run = self.labels.last_run(page)
        if run is None or (run.model, run.given_staff_space) != (finder.name, page.given_staff_space):
            run = self.labels.propose(page, finder.detect(self.library.read(page)))
        return run
