from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from staffroom import Gallery, Page, read_page
from staffroom.core.plotting.charts import short_labels
from staffroom.core.plotting.palette import looks
from staffroom.core.scores.symbols import Box
from staffroom.core.writers.attribution.attribution import Attribution
from staffroom.core.writers.attribution.grouping import Grouping
from staffroom.core.writers.verdict import Rank, Vote

HANDS = [f"Hand {number}" for number in range(25)]


def attribution(order):
    """The last hand in `order` has one vote, and each before it one more."""
    ranking = tuple(Rank(hand, len(order) - place, 0.5, float(not place)) for place, hand in enumerate(order))
    votes = tuple(Vote(Box(0, 0, 9, 9), rank.writer) for rank in ranking for _ in range(rank.votes))
    return Attribution(
        writer=order[0],
        confidence=1.0,
        ranking=ranking,
        patches=votes,
        contributions=np.ones((len(votes), len(order)), np.float32),
        page=Page(np.full((50, 50), 255, np.uint8)),
        model="writers-test",
        known={hand: [] for hand in HANDS},
    )


@pytest.mark.parametrize("hands", [3, 10, 11, 25])
def test_the_bars_add_up_to_the_patches(hands):
    judged = attribution(HANDS[:hands])
    [bars] = judged.vote_histogram().data
    assert (sum(bars.x), len(bars.x)) == (len(judged.patches), min(hands, 11))


def test_a_hand_has_one_colour_whatever_its_rank_in_the_histogram_and_on_the_map():
    colours = []
    for order in (HANDS[:4], HANDS[3::-1], ["Hand 9", "Hand 2"]):
        judged = attribution(order)
        colours.append(judged.vote_histogram().data[0].marker.color[order.index("Hand 2")])
        colours += [trace.marker.color for trace in judged.vote_map().data if (trace.name or "").endswith("Hand 2")]
    assert (len(colours), len(set(colours))) == (6, 1)


def test_hands_that_are_shown_together_never_look_alike():
    everyone = [str(number) for number in range(500)]
    assert len(set(looks(everyone[:42], everyone).values())) == 42
    assert len(set(looks(everyone[:252:42], everyone).values())) == 6


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (["Anna", "Anna Magdalena"], ["Anna", "Anna Magdalena"]),
        (
            ["Anonymous copyist of Zaragoza, B-50.747", "Anonymous copyist of Zaragoza, B-59.850"],
            ["Anonymous copy…B-50.747", "Anonymous copy…B-59.850"],
        ),
        (
            [f"Anonymous copyist of the {town} cathedral's choir books" for town in ("Lugo", "León")],
            ["Anonymous copy…Lugo cathedral's …", "Anonymous copy…León cathedral's …"],
        ),
    ],
)
def test_a_long_name_keeps_the_part_that_sets_it_apart(names, labels):
    assert short_labels(names) == labels


def test_no_two_labels_are_the_same():
    names = ["x" * 20 + first + "y" * 30 + second + "z" * 30 for first in "ab" for second in "cd"]
    assert len(set(short_labels([*names, "x" * 40, "x" * 41]))) == 6


def test_the_labels_of_a_map_stand_apart_and_name_no_folder():
    titles = tuple(f"/home/anna/scans/{number}.png, page 1" for number in range(30))
    halves = np.arange(30) // 15
    groups = (list(range(15)), list(range(15, 30)))
    distances = np.not_equal.outer(halves, halves) + 1e-4 * (1 - np.eye(30))
    figure = Grouping(titles, tuple(range(30)), groups, distances.astype(np.float32)).similarity_map()
    points = [np.array(point) for trace in figure.data for point in zip(trace.x, trace.y, strict=True)]
    assert min(np.abs(first - second).max() for first, second in combinations(points, 2)) > 0.09
    assert "anna" not in figure.to_json()


def test_a_report_is_never_certain_and_its_votes_add_up():
    text = replace(attribution(HANDS), known={}).report().partition("</table>")[0]
    assert "100%" not in text
    assert all(words in text for words in ("over 99%", "under 1%", "<td>5 other hands</td><td>15</td>"))


def test_a_report_from_python_cites_the_enrolled_pages_and_names_no_folder(hands_folder):
    gallery = Gallery()
    gallery.enrol("Bo", read_page(hands_folder / "known" / "Bo" / "2.png"))
    report = gallery.identify(read_page(hands_folder / "doubt" / "Bo.png")).report()
    assert "<title>Bo.png, page 1</title>" in report
    assert "<h3>Bo</h3><ul><li>2.png, page 1</li></ul>" in report
    assert hands_folder.name not in report
