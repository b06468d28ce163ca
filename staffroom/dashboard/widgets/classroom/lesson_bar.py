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
from staffroom.core.workspace.classroom.lesson_editor import LessonEditor
from staffroom.core.workspace.classroom.sketchbook import DrawingsByClass, Sketchbook
from staffroom.dashboard.widgets.classroom.handing_in import hand_in_form
from staffroom.dashboard.widgets.classroom.session import lesson_editor
from staffroom.dashboard.widgets.common import showing_samples
from staffroom.dashboard.widgets.text import notice

_MEGABYTES = MAX_BYTES // 10**6


def lesson_bar(sketchbook: Sketchbook) -> None:
    """Show the buttons that open, add to, save, hand in, undo and empty the browser's lesson."""
    shelf, editor = sketchbook.lesson, lesson_editor(sketchbook)
    with st.container(horizontal=True, key="lesson_bar"):
        with st.popover("Open a lesson", icon=":material/folder_open:"):
            _open_lesson(editor)
        with st.popover("Upload examples", icon=":material/upload:"):
            _upload_examples(editor)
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
        st.button("Undo", icon=":material/undo:", disabled=not editor.history, on_click=editor.undo)
        st.button("Remove all", disabled=empty, on_click=editor.change, kwargs={"remove": entries})


def _open_lesson(editor: LessonEditor) -> None:
    instead = st.checkbox("Remove my present classes", key="instead")
    for name in BUILT_IN:
        if st.button(name, width="stretch"):
            editor.open(built_in_examples(name), instead=instead)
    # A new key empties the uploader, so that a file is opened only once.
    uploads = st.session_state.setdefault("lesson uploads", 0)
    if file := st.file_uploader("Or a saved lesson", key=f"lesson{uploads}", max_upload_size=_MEGABYTES):
        st.session_state["lesson uploads"] += 1
        try:
            editor.open(parse_lesson(file.name, file.getvalue()), instead=instead)
        except StaffroomError as error:
            notice(str(error), "error")


def _upload_examples(editor: LessonEditor) -> None:
    with st.form("example uploads", border=False, clear_on_submit=True):
        label = st.text_input("Their class", placeholder="Empty: each file’s name", autocomplete="off")
        files = st.file_uploader(
            "Pictures of one symbol each, or HOMUS stroke files", accept_multiple_files=True, max_upload_size=_MEGABYTES
        )
        if not st.form_submit_button("Add them", type="primary"):
            return
    examples: DrawingsByClass = {}
    for file in files:
        try:
            own, drawing = _read(file)
            examples.setdefault(clean_name(label.strip() or own), []).append(drawing)
        except StaffroomError as error:
            notice(str(error), "error")
    if examples:
        editor.change(examples)
        notice(f"Added {counted(sum(map(len, examples.values())), 'example')}.", "success")


def _read(upload: UploadedFile) -> tuple[str, Drawing]:
    """An upload's class and drawing. The class is the one that a stroke file names, or else the file's name."""
    with tempfile.TemporaryDirectory() as folder:
        has_strokes = upload.name.lower().endswith(".txt")
        path = Path(folder, "strokes.txt" if has_strokes else "picture")
        path.write_bytes(upload.getvalue())
        try:
            drawing = read_drawing(path)
            named = read_strokes(path).label if has_strokes else None
        except UnusableFileError as error:
            raise UnusableFileError(upload.name, error.cause) from error
    if drawing.is_blank:
        raise UnusableFileError(upload.name, "the picture is blank")
    return named or PurePath(upload.name).stem, drawing
