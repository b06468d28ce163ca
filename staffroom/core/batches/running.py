"""Running a batch. Its results are the same, and in the same order, however it runs."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import groupby, tee
from pathlib import Path

from staffroom.core.batches.cluster import on_cluster
from staffroom.core.batches.journal import Journal
from staffroom.core.batches.work import PageAddress, PageWork, Result
from staffroom.core.errors import OnError, UnusableFileError
from staffroom.core.runtime.out_of_memory import retrying_alone, within_memory
from staffroom.core.runtime.threads import map_overlapping
from staffroom.core.scores.io.reader import count_pages


def run_batch(
    work: PageWork, files: Iterable[str], on_error: OnError, scheduler: str | None = None, resume: Path | None = None
) -> Generator[Result]:
    """Do the work on every page of the files, and yield the results in order. `on_error` hears of each failure.

    `scheduler` is the address of a Dask cluster to run on. `resume` is a journal: pages that it holds are not done
    again.
    """
    journal = Journal(resume, work) if resume else None
    plan, same_plan = tee((where, journal is not None and where in journal) for where in _addresses(files, on_error))
    to_do = (where for where, done in same_plan if not done)
    outcomes = on_cluster(scheduler, work, to_do) if scheduler else retrying_alone(partial(_here, work), to_do)
    with closing(outcomes):
        for where, done in plan:
            outcome = journal.result(where) if journal and done else next(outcomes)
            if isinstance(outcome, UnusableFileError):
                on_error(outcome)
                continue
            yield outcome
            if journal and not done:
                journal.note(where, outcome)


def _addresses(files: Iterable[str], on_error: OnError) -> Iterator[PageAddress]:
    for file in files:
        try:
            with within_memory(file):
                count = count_pages(file)
            yield from (PageAddress(file, Path(file).absolute(), number + 1) for number in range(count))
        except UnusableFileError as error:
            on_error(error)


def _here(work: PageWork, addresses: Iterable[PageAddress]) -> Generator[Result | UnusableFileError]:
    """Do the work in this process, opening each file once."""
    files = groupby(addresses, lambda where: (where.file, where.path))
    pages = (page for (file, path), own in files for page in work.read(file, path, [where.number for where in own]))
    return map_overlapping(work.on_page, pages)
