"""An N-way K-shot game against the DGPMN and its baselines."""

from typing import cast

import streamlit as st

from staffroom.core.notes.evaluation.contest import TITLES
from staffroom.core.notes.lessons.built_in import BUILT_IN, built_in_examples
from staffroom.core.notes.lessons.trial import PLAYER, Trial
from staffroom.core.text import counted
from staffroom.core.workspace.classroom.sketchbook import by_class, handed_in
from staffroom.dashboard.server.access import is_student
from staffroom.dashboard.widgets.classroom.common import open_classroom, picture_url
from staffroom.dashboard.widgets.classroom.handing_in import discard_button, discarded_work
from staffroom.dashboard.widgets.common import PLAIN_CHART
from staffroom.dashboard.widgets.scripts import mount
from staffroom.dashboard.widgets.text import name_line, notice

SAMPLES, OWN, HANDED_IN = "Samples", "My drawings", "Handed in"
PLAYERS = {PLAYER: "You"} | {method: TITLES[method] for method in ("dgpmn", "siamese", "pixels")}
MOST_WAYS = 20

workspace, sketchbook = open_classroom("trial")
bar = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
sources = [SAMPLES, OWN] if is_student(st.context.cookies) else [SAMPLES, OWN, HANDED_IN]
source = bar.segmented_control(
    "Drawings", sources, default=SAMPLES, required=True, key="trial drawings", persist_state="session"
)
students, entries = handed_in(workspace.database) if source == HANDED_IN else ([], sketchbook.lesson.entries())
if source == HANDED_IN:
    discarded_work(workspace.database)
if students:
    name_line(f"From {counted(len(students), 'student')}", ", ".join(students))
    with bar:
        discard_button(workspace.database)
elif source == HANDED_IN:
    notice("No drawings are handed in. Students do that under Teach, with “Hand in”.")
    st.stop()

state = st.session_state
settings, material = bar.container(horizontal=True, width="content"), None if source == SAMPLES else entries
new_game, changed = bar.button("New game"), state.get("trial of") != material
# A game under way keeps its drawings.
if state.get("trial source") != (source, workspace.folder) or (changed and (new_game or not state["trial"].played)):
    with st.spinner("Looking at the drawings…"):
        samples = {
            name: own for lesson in BUILT_IN if source == SAMPLES for name, own in built_in_examples(lesson, 8).items()
        }
        state["trial"] = Trial(samples or by_class(entries))
        state["trial source"], state["trial of"], state["game"] = (source, workspace.folder), material, None
news, trial = st.container(), cast(Trial, state["trial"])
if state["trial of"] != material:
    news.caption("The drawings have changed. New ones join with the next new game.")
most_ways, (ways, shots) = min(MOST_WAYS, trial.most_ways), state["game"] or (5, 1)
ways = settings.number_input("Classes (ways)", 2, most_ways, min(ways, most_ways), key="ways", width=170)
most_shots = trial.most_shots(ways)
shots = settings.number_input("Examples of each (shots)", 1, most_shots, min(shots, most_shots), key="shots", width=190)
if new_game or state["game"] != (ways, shots):
    trial.played.clear()
    state["game"], state["dealt"], state["curve"] = (ways, shots), trial.deal(ways, shots), None
if bar.button("Let the machines play 20"):
    for _ in range(20):
        trial.play(trial.deal(ways, shots))


def guess(name: str) -> None:
    if name in state["dealt"].support:
        trial.play(state["dealt"], name)
        state["dealt"] = trial.deal(ways, shots)


dealt, last = state["dealt"], next((each for each in reversed(trial.played) if PLAYER in each.answers), None)
table = {
    "query": picture_url(dealt.query),
    "classes": [{"name": name, "pictures": list(map(picture_url, own))} for name, own in dealt.support.items()],
    "last": last and {"picture": picture_url(last.query), "truth": last.truth},
    "players": [
        {"title": title, "score": trial.score(method), "answer": last and last.answers[method]}
        for method, title in PLAYERS.items()
    ],
}
if name := mount("trial", table, key="table", event="guess"):
    guess(name)
    st.rerun()

confusions, curves = st.columns(2, gap="large")
with confusions:
    st.subheader("What was taken for what", anchor=False)
    whose = st.segmented_control(
        "Whose",
        list(PLAYERS),
        default="dgpmn",
        required=True,
        format_func=PLAYERS.__getitem__,
        label_visibility="collapsed",
    )
    if trial.score(whose)[1]:
        st.plotly_chart(trial.confusion(whose), config=PLAIN_CHART)
    else:
        notice("This fills in as rounds are played.")
with curves:
    st.subheader("Do more examples help?", anchor=False)
    state["curve"] = state["curve"] or trial.accuracy_against_shots(ways)
    st.plotly_chart(state["curve"], config=PLAIN_CHART)
    known = " The networks trained on generated symbols like these samples." * (source == SAMPLES)
    st.caption(f"Random {ways}-way rounds on these drawings, with 95% intervals.{known}")
