"""An N-way K-shot game against the DGPMN and its baselines."""

from enum import StrEnum

import streamlit as st

from staffroom.core.notes.evaluation.contest import TITLES
from staffroom.core.notes.lessons.built_in import all_built_in_examples
from staffroom.core.notes.lessons.trial import PLAYER, Game, Trial
from staffroom.core.text import counted
from staffroom.core.workspace.classroom.sketchbook import by_class, handed_in
from staffroom.dashboard.server.access import is_student
from staffroom.dashboard.widgets.classroom.events import mount_asking
from staffroom.dashboard.widgets.classroom.handing_in import discard_button, discarded_work
from staffroom.dashboard.widgets.classroom.pictures import picture_url
from staffroom.dashboard.widgets.classroom.session import open_classroom
from staffroom.dashboard.widgets.common import PLAIN_CHART
from staffroom.dashboard.widgets.text import name_line, notice

PLAYERS = {PLAYER: "You"} | {method: TITLES[method] for method in ("dgpmn", "siamese", "pixels")}
MOST_WAYS = 20
FIRST_WAYS, FIRST_SHOTS = 5, 1
SAMPLES_A_CLASS = 8
MACHINE_ROUNDS = 20


class TrialDrawings(StrEnum):
    """Whose drawings a trial is played with."""

    SAMPLES = "Samples"
    OWN = "My drawings"
    HANDED_IN = "Handed in"


workspace, sketchbook = open_classroom("trial")
bar = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
sources = list(TrialDrawings)
if is_student(st.context.cookies):
    sources.remove(TrialDrawings.HANDED_IN)
source = bar.segmented_control(
    "Drawings", sources, default=TrialDrawings.SAMPLES, required=True, key="trial drawings", persist_state="session"
)
if source == TrialDrawings.HANDED_IN:
    students, entries = handed_in(workspace.database)
    discarded_work(workspace.database)
    if not students:
        notice("No drawings are handed in. Students do that under Teach, with “Hand in”.")
        st.stop()
    name_line(f"From {counted(len(students), 'student')}", ", ".join(students))
    with bar:
        discard_button(workspace.database)
else:
    entries = sketchbook.lesson.entries() if source == TrialDrawings.OWN else []

state, on_samples = st.session_state, source == TrialDrawings.SAMPLES
settings = bar.container(horizontal=True, width="content")
new_game = bar.button("New game")
# A game under way keeps its drawings, unless another source is chosen.
other_source = state.get("trial source") != (source, workspace.folder)
if other_source or (state["trial of"] != entries and (new_game or not state["trial"].played)):
    with st.spinner("Looking at the drawings…"):
        state["trial"] = Trial(all_built_in_examples(SAMPLES_A_CLASS) if on_samples else by_class(entries))
        state["trial source"], state["trial of"], state["game"] = (source, workspace.folder), entries, None
trial: Trial = state["trial"]
game: Game | None = state["game"]
news = st.container()
if state["trial of"] != entries:
    news.caption("The drawings have changed. New ones join with the next new game.")

ways, shots = (game.ways, game.shots) if game else (FIRST_WAYS, FIRST_SHOTS)
most_ways = min(MOST_WAYS, trial.most_ways)
ways = settings.number_input("Classes (ways)", 2, most_ways, min(ways, most_ways), key="ways", width=170)
most_shots = trial.most_shots(ways)
shots = settings.number_input("Examples of each (shots)", 1, most_shots, min(shots, most_shots), key="shots", width=190)
if new_game or not game or (game.ways, game.shots) != (ways, shots):
    game = state["game"] = Game(trial, ways, shots)
if bar.button(f"Let the machines play {MACHINE_ROUNDS}"):
    game.let_machines_play(MACHINE_ROUNDS)

dealt, last = game.dealt, game.last_guessed
table = {
    "query": picture_url(dealt.query),
    "classes": [{"name": name, "pictures": list(map(picture_url, own))} for name, own in dealt.support.items()],
    "last": last and {"picture": picture_url(last.query), "truth": last.truth},
    "players": [
        {"title": title, "score": trial.score(method), "answer": last and last.answers[method]}
        for method, title in PLAYERS.items()
    ],
}
if name := mount_asking("trial", table, key="table", event="guess", kind=str):
    game.guess(name)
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
    st.plotly_chart(game.accuracy_against_shots, config=PLAIN_CHART)
    known = " The networks trained on generated symbols like these samples." if on_samples else ""
    st.caption(f"Random {ways}-way rounds on these drawings, with 95% intervals.{known}")
