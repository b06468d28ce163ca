"""Bring labels in from other tools, and hand on a data set."""

import tempfile
from pathlib import Path

import streamlit as st

from staffroom.core.annotation.formats.known import EXPORT_FORMATS, IMPORT_TITLES, NAMED
from staffroom.core.errors import StaffroomError
from staffroom.core.music.vocabulary import STANDARD
from staffroom.core.text import counted
from staffroom.core.workspace.exchange.exporting import ExportedSet
from staffroom.core.workspace.exchange.importing import ImportReport
from staffroom.dashboard.navigation import page
from staffroom.dashboard.widgets.annotation import open_annotation
from staffroom.dashboard.widgets.common import page_progress, query
from staffroom.dashboard.widgets.text import notice
from staffroom.sample_data.workspaces import add_pages

COMPLETE = {
    "": "Only where the files say so",
    "accidentals": "Yes, for accidentals",
    NAMED: "Yes, for the classes that the files name",
    "all": "Yes, for all classes of the workspace",
}
NEW_CLASSES = "Make classes of unknown names"


workspace = open_annotation("exchange", add_pages)
last_import = f"last import into {workspace.folder}"


def show_report(report: ImportReport) -> None:
    """Show what an import added, its remarks, and the way on to the pages."""
    headline, *remarks = report.summary()
    notice(headline, "success")
    with st.container(gap="xsmall"):
        for remark in remarks:
            st.text(remark)
    if report.unknown_classes:
        notice(f"To make classes of the skipped names, tick “{NEW_CLASSES}” and import again.")
    with st.container(horizontal=True):
        st.page_link(page("progress"), label="See the pages", query_params=query())
        if report.new_classes:
            st.page_link(page("classes"), label="See the classes", query_params=query())


def show_export(sets: list[ExportedSet], format_name: str, proposals: bool) -> None:
    """Show what each data set holds, and any warning about the split."""
    for each in sets:
        notice(each.summary(EXPORT_FORMATS[format_name], proposals=proposals))
    for warning in dict.fromkeys(warning for each in sets for warning in each.warnings):
        st.text(warning)


importing, exporting = st.columns(2, gap="large")

with importing:
    st.subheader("Import", anchor=False)
    st.caption(f"{IMPORT_TITLES}. Add the images too, unless they are in the zip or already among your pages.")
    uploads = st.file_uploader("Label files with their images, or a zip", accept_multiple_files=True)
    scope = st.radio(
        "Are these pages fully labelled?",
        list(COMPLETE),
        format_func=COMPLETE.__getitem__,
        help="On a fully labelled page, training learns that a place without a box has no symbol.",
    )
    new_classes = st.checkbox(NEW_CLASSES, help="Otherwise, boxes of classes that the workspace lacks are skipped.")
    if st.button("Import", type="primary", disabled=not uploads):
        st.session_state.pop(last_import, None)
        try:
            with page_progress("Importing, step") as show:
                files = [(upload.name, upload.getvalue()) for upload in uploads]
                st.session_state[last_import] = workspace.import_uploads(
                    files, complete=scope, new_classes=new_classes, on_progress=show
                )
        except StaffroomError as error:
            notice(f"Nothing was imported. {error}", "error")
    if report := st.session_state.get(last_import):
        show_report(report)

with exporting:
    st.subheader("Export", anchor=False)
    verified = counted(workspace.overview.verified_boxes(), "verified box")
    st.caption(f"The workspace has {verified}. The zip holds their images too, and keeps unfinished pages apart.")
    name = st.radio(
        "Format", list(EXPORT_FORMATS), format_func=lambda name: EXPORT_FORMATS[name].title, horizontal=True
    )
    in_use, classes = workspace.vocabulary.active.names, []
    if not set(in_use) <= set(STANDARD.names):
        advice = "A page then only needs to be complete for these. One accidental brings the others."
        classes = st.multiselect("Classes", in_use, placeholder="All classes", help=advice)
    proposals = st.checkbox("Add the model's boxes that nobody has checked")
    st.caption("Except in YOLO, which has no links, each accidental brings its note head, even an unchecked one.")
    split = None
    if st.checkbox("Split for training, validation and testing", help="No document is in two of the sets."):
        split = st.text_input("Shares of the pages, in per cent", "80, 10, 10")
    if st.button("Export", type="primary"):
        try:
            with tempfile.TemporaryDirectory() as folder, page_progress("Exporting, step") as show:
                archive = Path(folder, f"staffroom-{name}.zip")
                sets = workspace.export_labels(
                    archive, name, proposals=proposals, split=split, classes=classes or None, on_progress=show
                )
                content = archive.read_bytes()
        except StaffroomError as error:
            notice(str(error), "error")
        else:
            show_export(sets, name, proposals)
            st.download_button(
                f"Download the zip ({len(content) / 1e6:.1f} MB)",
                content,
                archive.name,
                "application/zip",
                icon=":material/download:",
                on_click="ignore",
            )
