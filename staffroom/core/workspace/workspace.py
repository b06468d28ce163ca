"""The `Workspace`, which joins the parts of one folder that can be copied or moved."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from staffroom.core.accidentals.finder.finder import Finder
from staffroom.core.errors import UnusableFileError
from staffroom.core.files import FilePath, OnProgress
from staffroom.core.music.vocabulary import Vocabulary
from staffroom.core.scores.analysis.reasons import can_be_overruled
from staffroom.core.workspace.classes.class_store import Classes
from staffroom.core.workspace.classroom.sketchbook import Sketchbook
from staffroom.core.workspace.exchange.carrying import adopt_nodes
from staffroom.core.workspace.exchange.exporting import ExportedSet, export_labels
from staffroom.core.workspace.exchange.importing import ImportReport, import_labels, uploaded
from staffroom.core.workspace.finders.models import Models
from staffroom.core.workspace.finders.proposing import Proposer
from staffroom.core.workspace.intake import Intake
from staffroom.core.workspace.library import Library, StoredPage
from staffroom.core.workspace.location import DATABASE_FILE, workspace_folder
from staffroom.core.workspace.review.catching_up import catch_up
from staffroom.core.workspace.review.label_store import Labels
from staffroom.core.workspace.review.overview import Overview
from staffroom.core.workspace.review.page_log import ModelRun
from staffroom.core.workspace.review.presence import Presence
from staffroom.core.workspace.review.previews import Previews
from staffroom.core.workspace.search.prepared import PreparedPages
from staffroom.core.workspace.search.searching import SearchByExample
from staffroom.core.workspace.storage.database import Database
from staffroom.core.workspace.writers.hands import Hands


class Workspace:
    """The folder in which the dashboard and the command line keep pages, labels, models, hands and lessons.

    Opening a folder without a workspace makes an empty one there. Without `folder`, the default one opens.

    Its parts are attributes: `library` has the pages, `labels` their boxes and `overview` the progress of all of them;
    `classes` has the classes of the boxes; `models` has the finders, which `proposer` runs and `intake` keeps at work
    in the background; `presence` knows who has which page open; `search` finds the like of one box; `hands`
    has the known writers.
    """

    def __init__(self, folder: FilePath | None = None) -> None:
        self.folder = workspace_folder(folder)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UnusableFileError(self.folder, f"cannot be a workspace ({error.strerror})") from error
        self.database = Database(self.folder / DATABASE_FILE)
        self.library = Library(self.database, self.folder / "files")
        catch_up(self.database, self.library)
        self.classes = Classes(self.database, partial(adopt_nodes, self.database, self.library))
        self.previews = Previews(self.library, self.folder / "cache")
        self.labels = Labels(self.database, self.library)
        self.overview = Overview(self.database, self.library)
        self.presence = Presence(self.database, self.labels, self.overview)
        self.models = Models(self.folder)
        self.proposer = Proposer(self.database, self.library, self.labels, self.previews, self.models)
        self.intake = Intake(self.folder / "incoming", self.library, self.labels, self.proposer)
        prepared = PreparedPages(self.library, self.folder / "cache" / "search")
        self.search = SearchByExample(self.database, self.library, self.classes, prepared)
        self.hands = Hands(self.database, self.library)

    @property
    def vocabulary(self) -> Vocabulary:
        """The workspace's classes as they are now, retired ones included. `vocabulary.active` leaves those out."""
        return self.classes.vocabulary

    def sketchbook(self, owner: str) -> Sketchbook:
        """The drawings and the melody of one user of the classroom."""
        return Sketchbook(self.database, owner)

    def import_labels(
        self,
        *paths: FilePath,
        images: FilePath | None = None,
        complete: str | Sequence[str] = (),
        new_classes: bool = False,
        on_progress: OnProgress | None = None,
    ) -> ImportReport:
        """Add other tools' labels with their images, from files, folders or zips. One bad file stops all of it.

        `images` is a folder or zip with images that do not lie near their labels. `complete` names the kinds of which
        the files list every symbol, or is "all", or "named" for those in the files. `new_classes` makes classes of the
        names that the workspace does not know.
        """
        return import_labels(self.database, self.library, paths, images, complete, on_progress, new_classes=new_classes)

    def import_uploads(self, files: Iterable[tuple[str, bytes]], **options: Any) -> ImportReport:
        """As `import_labels`, for files that exist only in memory, each given by its name and content."""
        with uploaded(files) as folder:
            return self.import_labels(folder, **options)

    def export_labels(
        self,
        target: FilePath,
        format: str,
        *,
        proposals: bool = False,
        split: str | Sequence[float] | None = None,
        classes: Iterable[str] | None = None,
        on_progress: OnProgress | None = None,
    ) -> list[ExportedSet]:
        """Write the verified boxes and their images to a new folder or zip, in a format such as "coco".

        `proposals` adds the model's boxes that nobody has checked. `split`, such as (80, 10, 10), makes sets for
        training, validation and testing that share no document. `classes` names those to export, if not all. The result
        describes each data set that was written.
        """
        return export_labels(
            self.database,
            self.library,
            target,
            format,
            proposals=proposals,
            split=split,
            classes=classes,
            on_progress=on_progress,
        )

    def find_symbols(self, page: StoredPage, finder: Finder | None = None) -> ModelRun:
        """Store the current model's proposals for a page, unless it has already seen the page as it is read now."""
        return self.proposer.find_symbols(page, finder)

    def set_has_music(self, page: StoredPage, has_music: bool = True) -> StoredPage:
        """Overrule the verdict that a page is empty, in every job, or with False take that back. Decisions stay."""
        return self.proposer.set_has_music(page, has_music)

    def set_sensitivity(self, page: StoredPage, sensitivity: float, *, whole_file: bool = False) -> StoredPage:
        """Trade false boxes (-1: fewer) against misses (1: fewer) on a page, or on all the pages of its file.

        It counts from the model's next look, which `find_symbols` takes at once. Decisions and complete classes stay.
        """
        return self.proposer.set_sensitivity(page, sensitivity, whole_file=whole_file)

    def overrule_empty(self, chosen: Iterable[StoredPage]) -> list[StoredPage]:
        """Call `set_has_music` on those of the pages that are called empty, and return all of them as they are now."""
        return [
            self.set_has_music(page) if can_be_overruled(self.hands.describe(page).reason) else page for page in chosen
        ]
