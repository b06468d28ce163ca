"""Results that show themselves in a notebook."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class Pictured:
    """A base for results that a notebook shows as their figures, or as text where there are none."""

    def _pictures(self) -> list[Figure]:
        """The figures to show."""
        raise NotImplementedError

    def _ipython_display_(self) -> None:
        for figure in (pictures := self._pictures()):
            figure.show()
        if not pictures:
            print(self)
