"""The row above the teaching page: lessons, uploads, handing in and undo."""

import tempfile
from pathlib import Path, PurePath

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.notes.ink.drawing import Drawing, read_drawing
from staffroom.core.notes.ink.strokes import read_strokes
from staffroom.core.notes.lessons.built_in import BUILT_IN, built_in_examples
from staffroom.core.notes.lessons.lesson_file import MAX_BYTES, lesson_bytes, parse_lesson
from staffroom.core.text import clean_name, counted
from staffroom.core.workspace.classroom.sketchbook import Examples, Sketchbook
from staffroom.dashboard.widgets.classroom.common import change, changes, undo
from staffroom.dashboard.widgets.classroom.handing_in import hand_in_form
from staffroom.dashboard.widgets.common import showing_samples
from staffroom.dashboard.widgets.text import notice

_MEGABYTES = MAX_BYTES // 10**6


def lesson_bar(sketchbook: Sketchbook) -> None:
    shelf = sketchbook.lesson
    uploads = st.session_state.setdefault("lesson uploads", 0)

    def open_lesson(examples: Examples) -> None:
        kept = [] if st.session_state.get("instead") else shelf.entries()
        known = {(each.label, each.drawing.png) for each in kept}
        new = {name: [each for each in own if (name, each.png) not in known] for name, own in examples.items()}
        change(shelf, {name: own for name, own in new.items() if own}, () if kept else shelf.entries())

    with st.container(horizontal=True, key="lesson_bar"):
        with st.popover("Open a lesson", icon=":material/folder_open:"):
            st.checkbox("Remove my present classes", key="instead")
            for name in BUILT_IN:
                if st.button(name, width="stretch"):
                    open_lesson(built_in_examples(name))
            file = st.file_uploader("Or a saved lesson", key=f"lesson{uploads}", max_upload_size=_MEGABYTES)
            if file:
                st.session_state["lesson uploads"] += 1
                try:
                    open_lesson(parse_lesson(file.name, file.getvalue()))
                except StaffroomError as error:
                    notice(str(error), "error")
        with st.popover("Upload examples", icon=":material/upload:"):
            _upload_examples(sketchbook)
        empty = not (entries := shelf.entries())
        st.download_button(
            "Save",
            lambda: lesson_bytes(shelf.examples()),
            "lesson.json",
            "application/json",
            icon=":material/download:",
            disabled=empty,
            on_click="ignore",
        )
        if not showing_samples():
            with st.popover("Hand in", icon=":material/outbox:"):
                hand_in_form(sketchbook, entries)
        st.space("stretch")
        st.button("Undo", icon=":material/undo:", disabled=not changes(), on_click=undo, args=(shelf,))
        st.button("Remove all", disabled=empty, on_click=change, args=(shelf, None, entries))


def _upload_examples(sketchbook: Sketchbook) -> None:
    with st.form("example uploads", border=False, clear_on_submit=True):
        label = st.text_input("Their class", placeholder="Empty: each file’s name", autocomplete="off")
        files = st.file_uploader(
            "Pictures of one symbol each, or HOMUS stroke files", accept_multiple_files=True, max_upload_size=_MEGABYTES
        )
        if not st.form_submit_button("Add them", type="primary"):
            return
    examples: Examples = {}
    for file in files:
        try:
            own, drawing = _read(file)
            examples.setdefault(clean_name(label.strip() or own), []).append(drawing)
        except StaffroomError as error:
            notice(str(error), "error")
    if examples:
        change(sketchbook.lesson, examples)
        notice(f"Added {counted(sum(map(len, examples.values())), 'example')}.", "success")


def _read(upload: UploadedFile) -> tuple[str, Drawing]:
    """With the class that a stroke file names, or else the file's name."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "strokes.txt" if upload.name.lower().endswith(".txt") else "picture")
        path.write_bytes(upload.getvalue())
        try:
            drawing, named = read_drawing(path), path.suffix and read_strokes(path).label
        except UnusableFileError as error:
            raise UnusableFileError(upload.name, error.cause) from error
    if drawing.is_blank:
        raise UnusableFileError(upload.name, "the picture is blank")
    return named or PurePath(upload.name).stem, drawing
