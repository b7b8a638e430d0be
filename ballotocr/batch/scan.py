"""One run of `scan`. Nothing heavy is imported or started until there is something to read."""

import errno
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

from ballotocr.batch.messages import Setup
from ballotocr.batch.pipeline import Pipeline, kept_page
from ballotocr.batch.pool import Pool
from ballotocr.cores import usable_cores
from ballotocr.count.binding import open_for_scan
from ballotocr.count.events import ModelUsed
from ballotocr.count.results import Result
from ballotocr.count.samples import next_sample
from ballotocr.count.scans import Added, known_files, knows
from ballotocr.count.sheets import untried
from ballotocr.count.store import DATABASE, Count, digest_of, scan_lock
from ballotocr.count.totals import running_totals
from ballotocr.errors import BallotError, UsageError
from ballotocr.export.files import write_files
from ballotocr.intake.folders import InputFile, Search
from ballotocr.layout.load import load_forms
from ballotocr.layout.model import Form
from ballotocr.marks import EMBEDDED
from ballotocr.template.learnt import Templates

SCRATCH = "incoming"  # in the count: copies of the files being read
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
PAGED_SUFFIXES = (".tif", ".tiff", ".pdf")


class Options(NamedTuple):
    images: Sequence[Path]
    layouts: Sequence[Path]
    folder: Path
    jobs: int | None
    model: Path | None
    keep: bool
    timeout: float
    scheduler: str | None


class Watcher(Protocol):
    def progress(self, done: int, expected: int) -> None: ...

    def added(self, images: list[Added]) -> None: ...

    def unlisted(self, error: OSError) -> None: ...


def scan(options: Options, watcher: Watcher) -> tuple[Result, Result]:
    """Returns the result before this run, and after it."""
    forms = load_forms(options.layouts)
    _require_apart(options)
    with scan_lock(options.folder):
        if options.model and not (options.folder / DATABASE).exists():
            # A faulty model should come to light when the count is opened, and not with the first ballots.
            with closing(Pool(_setup(options, forms, {}), 1)) as trial:
                trial.start()
        with open_for_scan(options.folder, forms) as count, _explaining_a_full_disk(options.folder):
            search = Search(known_files(count), _own_files(options, forms), DATABASE)
            files = search.run(options.images)
            for error in search.unlisted:
                watcher.unlisted(error)
            before = write_files(count)  # the last run may have been killed before it wrote them
            if not files and not _has_work(count):
                return before, before
            _read(count, files, options, watcher)
            return before, write_files(count)


@contextmanager
def _explaining_a_full_disk(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        advice = "Nothing is lost: make room on the disk, then run it again"
        raise BallotError(f"cannot write to {folder} ({error.strerror}). {advice}") from None


def _read(count: Count, files: list[InputFile], options: Options, watcher: Watcher) -> None:
    # All of the count's styles, or a sheet of one that this run was not told about would be set aside for good.
    setup = _setup(options, list(count.forms.values()), count.templates)
    # A folder for each run, since the workers of a killed one may still be writing.
    scratch = count.folder / SCRATCH / uuid.uuid4().hex
    shutil.rmtree(scratch.parent, ignore_errors=True)
    scratch.mkdir(parents=True)
    try:
        with closing(_pool(setup, files, options)) as pool:
            from ballotocr.batch.learner import Learner  # brings in numpy, while the workers start
            from ballotocr.batch.recorder import Recorder

            pipeline = Pipeline(pool, scratch, count.folder if options.keep else None, partial(knows, count))
            recorder = Recorder(count, ModelUsed(setup.model_name, digest_of(setup.model)), scratch, watcher.added)
            learner = Learner(count, pool, pipeline, recorder)
            learner.catch_up(last=False)  # from where a killed run stopped
            for done, slot in enumerate(pipeline.run(files), 1):
                recorder.add(slot)
                if slot.is_unsettled:
                    learner.catch_up(last=False)
                watcher.progress(done, pipeline.expected_pages)
            learner.catch_up(last=True)
            recorder.close()
    finally:
        shutil.rmtree(scratch.parent, ignore_errors=True)


def _has_work(count: Count) -> bool:
    """True if sheets of an earlier run wait for a template, or can be read again."""
    waiting = running_totals(count)["held", "unlearnt"]
    return bool(waiting or next_sample(count, last=True) or any(kept_page(count, sheet) for sheet in untried(count)))


def _setup(options: Options, forms: Sequence[Form], templates: Templates) -> Setup:
    name = options.model.name if options.model else "embedded"
    return Setup(tuple(forms), (options.model or EMBEDDED).read_bytes(), name, options.timeout, templates)


def _pool(setup: Setup, files: list[InputFile], options: Options) -> Pool:
    jobs = options.jobs or usable_cores()
    if files and not any(file.name.lower().endswith(PAGED_SUFFIXES) for file in files):
        jobs = min(jobs, len(files))
    if options.scheduler:
        from ballotocr.batch.cluster import Cluster

        return Cluster(setup, jobs, options.scheduler)
    return Pool(setup, jobs)


def _require_apart(options: Options) -> None:
    for path in options.images:
        if path.resolve() == options.folder.resolve() or (path / DATABASE).exists():
            raise UsageError(f"{path} cannot be both a count and a folder of images; give --out a folder of its own")


def _own_files(options: Options, forms: Sequence[Form]) -> list[Path]:
    """A blank that lies among the images is no ballot."""
    names = [page.blank.replace("\\", "/") for form in forms for page in form.layout.pages if page.blank]
    blanks = [path.parent / name for path in options.layouts for name in names]
    return [path for path in (*options.layouts, *blanks, options.model) if path and path.is_file()]
