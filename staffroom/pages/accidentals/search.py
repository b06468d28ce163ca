"""Find the like of one sign on all pages, and make boxes of the right matches."""

import streamlit as st

from staffroom.dashboard.navigation import page
from staffroom.dashboard.server.access import default_author
from staffroom.dashboard.server.workspaces import base_url
from staffroom.dashboard.widgets.annotation import open_annotation
from staffroom.dashboard.widgets.common import query
from staffroom.dashboard.widgets.scripts import mount
from staffroom.dashboard.widgets.text import notice
from staffroom.sample_data.workspaces import add_pages

workspace = open_annotation("search", add_pages)
if workspace.library.first():
    workspace.search.prepared.start(try_again=True)
    base = base_url(workspace.folder)
    mount("search", {"base": base, "author": default_author(st.context.cookies)}, key=f"search-{base}")
else:
    notice("Draw a box around any sign, and the search finds its like on all your pages. There are no pages yet.")
    st.page_link(page("accidentals"), label="Add scores under Review", query_params=query())
