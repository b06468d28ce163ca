"""What a lesson says about a drawing."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from staffroom.core.plotting import palette
from staffroom.core.plotting.display import Pictured

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

BLANK = "The drawing is blank."
NONE_OF_THESE = "The drawing is like none of the classes."


@dataclass(frozen=True)
class Answer(Pictured):
    """Which class of a lesson a drawing is, or why it is none, with every class's probability."""

    ranking: tuple[tuple[str, float], ...]
    """Each class with its probability, best first, supposing that the drawing is of one of them."""
    model: str
    reason: str | None = None
    """Why there is no label."""
    attention: tuple[float, ...] = field(default=(), repr=False)
    """The share of the attention that each example gets, class by class."""

    @property
    def label(self) -> str | None:
        """The likeliest class, or None if the drawing is blank or like none of them."""
        return None if self.reason else self.ranking[0][0]

    def to_json(self) -> dict[str, Any]:
        """The answer as `staffroom notes classify --json` prints it."""
        ranking = [{"label": label, "probability": round(probability, 4)} for label, probability in self.ranking]
        reason = {"reason": self.reason} if self.reason else {}
        return {"label": self.label, "ranking": ranking, "model": self.model, **reason}

    def to_frame(self) -> pd.DataFrame:
        """A table of each class's label and probability, best first."""
        import pandas as pd

        return pd.DataFrame(self.ranking, columns=["label", "probability"])

    def figure(self, most: int = 8) -> Figure:
        """A bar chart of the `most` likeliest classes, with the answer in blue."""
        from staffroom.core.plotting.charts import ranked_bars

        shown = self.ranking[:most]
        colours = [palette.BLUE if label == self.label else palette.GREY for label, _ in shown]
        figure = ranked_bars(shown, colours, self.reason or "Probability", ".0%")
        return figure.update_xaxes(range=[0, 1.12], tickvals=[0, 0.25, 0.5, 0.75, 1])

    def _pictures(self) -> list[Figure]:
        return [self.figure()] if self.ranking else []
