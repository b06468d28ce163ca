"""A melody that was read from strokes."""

import base64
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from staffroom.core.errors import StaffroomError
from staffroom.core.notes.melody.bars import Bar, Sign, remarks, sounds, to_bars
from staffroom.core.notes.melody.musicxml import to_musicxml
from staffroom.core.scores.datasets.generated.engraving import open_music

if TYPE_CHECKING:
    import pandas as pd

_FASTEST = 400
"""The highest tempo that a file may have, in quarter notes a minute."""
_ENGRAVING = {
    "adjustPageHeight": True,
    "pageHeight": 60_000,
    "pageWidth": 1900,
    "svgViewBox": True,
    "pageMarginTop": 20,
    "pageMarginBottom": 10,
}


@dataclass(frozen=True)
class Melody:
    """The music that was read from strokes on a staff, which can be engraved, played and saved."""

    signs: tuple[Sign, ...]
    """In reading order."""
    model: str

    @cached_property
    def bars(self) -> list[Bar]:
        """The signs as bars of notes and rests, with their pitches and lengths."""
        return to_bars(self.signs)

    def to_musicxml(self, tempo: int | None = None) -> str:
        """The text of a MusicXML file. `tempo` is in quarter notes a minute."""
        if tempo is not None and not 1 <= tempo <= _FASTEST:
            raise StaffroomError(f"The tempo must be between 1 and {_FASTEST}.")
        return to_musicxml(self.bars, tempo)

    def to_midi(self, tempo: int | None = None) -> bytes:
        """The content of a MIDI file. `tempo` is in quarter notes a minute."""
        return base64.b64decode(open_music(self.to_musicxml(tempo), {}).renderToMIDI())

    def to_svg(self) -> str:
        """The melody engraved, as SVG. A note's id is "sign" followed by its index among the signs."""
        return str(open_music(self.to_musicxml(), _ENGRAVING).renderToSVG(1))

    def to_json(self) -> dict[str, Any]:
        """The signs, the sounds and the remarks, as `staffroom notes read --json` prints them."""
        pitches = {event.sign: event.pitch_name for bar in self.bars for event in bar.events if event.pitch is not None}
        signs = [
            {**vars(sign), "step": sign.step, "pitch": pitches.get(index)} for index, sign in enumerate(self.signs)
        ]
        heard = [each._asdict() for each in sounds(self.bars)]
        return {"signs": signs, "sounds": heard, "remarks": list(remarks(self.bars)), "model": self.model}

    def to_frame(self) -> pd.DataFrame:
        """A table of each sign's staff, name, pitch, confidence and strokes."""
        import pandas as pd

        return pd.DataFrame(self.to_json()["signs"], columns=["staff", "name", "pitch", "confidence", "strokes"])

    def _repr_svg_(self) -> str:
        return self.to_svg()
