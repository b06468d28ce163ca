"""An attribution as one HTML file that needs nothing else to be read."""

from collections.abc import Mapping, Sequence
from datetime import date
from html import escape
from importlib.metadata import version
from pathlib import PurePath

from plotly.graph_objects import Figure

from staffroom.core.scores.page import Page
from staffroom.core.text import counted
from staffroom.core.writers.encoder.calibration import LEAST_STRANGERS
from staffroom.core.writers.verdict import Verdict, per_cent

_METHODS = {
    "writers": "A network describes the writing of each patch, separately for note heads, stems, beams, accidentals, "
    "clefs, rests and other signs. Each is compared with its like in the enrolled pages. A hand's score is exactly "
    "the sum of what the patches contribute; a patch votes for the hand to which it contributes most. "
    "The probabilities assume that the writer is as likely to be any one enrolled hand as any one of "
    f"{LEAST_STRANGERS} others, or of as many others as are enrolled. They were calibrated on archive manuscripts "
    "and present-day copies. Copyists of one school can look more alike than those did.",
    "hattori": "The method of Hattori, Gutoski, Aquino and Lopes. The staves are removed, a network that was trained "
    "on the known hands names the writer of each patch, and the most votes win. It always names one of its hands.",
}
_STYLE = (
    "body{font:16px/1.5 Georgia,serif;max-width:60rem;margin:2rem auto;padding:0 1rem;color:#1b2430;background:#fff}"
    "td,th{padding:.2rem 1.5rem .2rem 0;text-align:left;overflow-wrap:anywhere}h1{overflow-wrap:anywhere}"
)
_LISTED = 20
"""The hands that get a row of their own."""


def html_report(
    verdict: Verdict,
    page: Page,
    *,
    model: str,
    remarks: Sequence[str],
    figures: Sequence[Figure],
    source: str,
    known: Mapping[str, Sequence[str]],
) -> str:
    """The verdict on a page as HTML, with its ranking, its figures and a description of the `model`'s method.

    `source` cites the page, and `known` each hand's pages. A report is passed on, so it names no folder.
    """
    file, number = PurePath(page.file).name, page.number
    title = escape(f"{file}, page {number}" if file else f"Page {number}")
    notes = [verdict.summary(), *remarks]
    rows = "".join(
        f"<tr><td>{escape(rank.writer)}</td><td>{rank.votes}</td><td>{rank.score:.3f}</td>"
        f"<td>{'–' if rank.probability is None else per_cent(rank.probability)}</td></tr>"
        for rank in verdict.ranking[:_LISTED]
    )
    if others := verdict.ranking[_LISTED:]:
        votes = sum(rank.votes for rank in others)
        rows += f"<tr><td>{counted(len(others), 'other hand')}</td><td>{votes}</td><td></td><td></td></tr>"
    cited = "".join(
        f"<h3>{escape(rank.writer)}</h3><ul>{''.join(f'<li>{escape(citation)}</li>' for citation in pages)}</ul>"
        for rank in verdict.ranking[:_LISTED]
        if (pages := known.get(rank.writer))
    )
    drawn = "".join(
        figure.update_layout(template="plotly_white").to_html(
            full_html=False, include_plotlyjs=index == 0, config={"displayModeBar": False}
        )
        for index, figure in enumerate(figures)
    )
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{title}</title><style>{_STYLE}</style></head><body>
<p>{title}<br>{escape(source)}</p>
<h1>{escape(verdict.answer)}</h1>{"".join(f"<p>{escape(note)}</p>" for note in notes)}
<h2>The closest of {counted(len(verdict.ranking), "hand")}</h2>
<table><tr><th>Hand</th><th>Votes</th><th>Score</th><th>Probability</th></tr>{rows}</table>{drawn}
{cited and "<h2>Their enrolled pages</h2>"}{cited}
<h2>Method</h2><p>{_METHODS[model.partition("-")[0]]}</p>
<p>Model {escape(model)}, Staffroom {version("staffroom")}, {date.today().isoformat()}.</p></body></html>
"""
