"""Python and the command line."""

from dataclasses import replace
from itertools import count

import numpy as np

import staffroom
from benchmarks.speed.meter import command, report
from staffroom.core.notes.datasets.drawing_sets import generated_symbols
from staffroom.sample_data.engraved import engraved_page
from staffroom.sample_data.melody import sample_strokes
from tests.helpers import stroke_text


def measure(options, folder):
    command("--help", "--help", repeats=3)
    for number, score in enumerate(options.scores):
        print(score.name)
        _score(score, options.scores[0], folder / str(number))
    print("Drawings")
    for classes, shots in ((5, 1), (20, 5), (32, 30)):
        _lesson(classes, shots, folder)
    _melody(folder)


def many_examples(classes, shots):
    examples = {}
    for symbol in generated_symbols(shots, seed=5):
        examples.setdefault(symbol.name, []).append(staffroom.Drawing.from_strokes(symbol.strokes))
    return dict(list(examples.items())[:classes])


def _score(score, known, folder):
    hands, labels, names = ["--workspace", folder / "hands"], staffroom.Workspace(folder / "labels"), count()
    command("enrol", "writers", "enrol", "Known", known, *hands)
    command("detect", "accidentals", "detect", score, "--json")
    command("identify", "writers", "identify", score, *hands)
    command("changes", "writers", "changes", score, *hands)
    command("compare", "writers", "compare", score, known)
    command("group", "writers", "group", score, known)
    gallery = staffroom.Workspace(folder / "hands").hands.gallery()
    gallery.enrol("Other", staffroom.Page(255 - engraved_page(0, 8).ink))
    report("Python: accidentals, first page", lambda: staffroom.detect_accidentals(staffroom.read_page(score)))
    report("Python: writer, first page", lambda: gallery.identify(staffroom.read_page(score)))
    report("Python: its report", gallery.identify(staffroom.read_page(score)).report)
    for page in labels.library.add(score):
        labels.find_symbols(page)
        labels.labels.complete(page, "Benchmark")
    report("Python: export", lambda: labels.export_labels(folder / f"set {next(names)}", "coco"), 1)
    report("Python: import", lambda: staffroom.Workspace(folder / "new").import_labels(folder / "set 0"), 1)
    command("export", "labels", "export", folder / "set", "--format", "coco", "--workspace", labels.folder)
    command("import", "labels", "import", folder / "set", "--workspace", folder / "newer")
    command("backup", "backup", folder / "copy", "--workspace", labels.folder)


def _lesson(classes, shots, folder):
    examples, size = many_examples(classes, shots), f"{classes} classes of {shots}"
    query = staffroom.Drawing.from_strokes([[(0, 0), (0, 60)], [(0, 60), (20, 50), (0, 40)]])
    report(f"Python: teach {size}", lambda: staffroom.Lesson(examples), 1)
    (lesson := staffroom.Lesson(examples)).save(folder / "lesson.json")
    # A copy each time, since the model remembers a drawing.
    report(f"Python: name a drawing among {size}", lambda: lesson.classify(replace(query)), 21)
    (folder / "query.png").write_bytes(query.png)
    command(f"classify among {size}", "notes", "classify", "--support", folder / "lesson.json", folder / "query.png")


def _melody(folder):
    random = np.random.default_rng(0)
    for staves in (1, 10):
        lines = [6 + 13 * staff for staff in range(staves)]

        def strokes(lines=lines):
            return [
                (np.add(each, (0, y - 6)) + random.normal(0, 0.02, each.shape)) * 14
                for y in lines
                for each in sample_strokes()
            ]

        report(
            f"Python: read and engrave {17 * staves} signs",
            lambda lines=lines: staffroom.read_melody(strokes(), [14 * y for y in lines]).to_svg(),
        )
        (folder / "tune.txt").write_text(stroke_text("tune", strokes()))
        places = [word for y in lines for word in ("--middle-line", 14 * y)]
        command(f"read {17 * staves} signs", "notes", "read", folder / "tune.txt", *places)
