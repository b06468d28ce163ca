"""The classes of which MUSCIMA++ labels every sign, so that a page without one is known to have none."""

import re

from staffroom.core.music.vocabulary import SHIPPED_CLASSES, SignClass, Vocabulary

DATASET = "MUSCIMA-pp"
"""How the name starts that its files give their data set. The version follows."""

_VERSION_2 = re.compile(
    r"stem|beam|slur|tie|legerLine|staff(Line|Space|Grouping)?|measureSeparator|brace|bracket|keySignature"
    r"|character((Small|Capital)[A-Z]|Dot|Other)|numeral\d|(dynamics|other|tempo|transposition)Text"
    r"|dynamic(Letter[FMPS]|(Crescendo|Diminuendo)Hairpin)|articulation(Staccato|Accent|Tenuto)|fermataAbove"
    r"|repeat(Dot|1Bar)?|volta|tuple(Bracket)?|ornament(Trill)?|wiggleTrill|multipleNoteTremolo|multiMeasureRest"
    r"|graceNoteAcciaccatura|glissando|arpeggio|breathMark|timeSigCommon|(h|dottedH)orizontalSpanner"
    r"|instrumentSpecific|otherNumericSign|unclassified"
)
"""Its class names in version 2, beside those that Staffroom ships a class for."""


def labelled_kinds(dataset: str, vocabulary: Vocabulary) -> list[str]:
    """The kinds in use that a file of this data set is complete for. There are none unless it is MUSCIMA++."""
    if not dataset.startswith(DATASET):
        return []
    is_version_2 = dataset.startswith(f"{DATASET}_2")

    def is_labelled(sign: SignClass) -> bool:
        return all(
            any(name in SHIPPED_CLASSES.names or (is_version_2 and _VERSION_2.fullmatch(name)) for name in part)
            for part in sign.parts
        )

    return list(dict.fromkeys(sign.kind for sign in vocabulary.active if is_labelled(sign)))
