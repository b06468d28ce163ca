"""Why a page gets no writer's name."""

from enum import StrEnum

from staffroom.core.scores.analysis.reasons import Reason


class Unnamed(StrEnum):
    """The reasons for which a page of music gets no writer's name, each with the sentence that the user reads."""

    TOO_LITTLE = "There is too little writing to judge."
    OUT_OF_MEMORY = "It does not fit in memory."
    NO_HANDS = "No hand is enrolled."
    ONLY_ITSELF = "This is the only page of its hand, so there is nothing to check it against."
    NONE_OF_THESE = "No enrolled hand is close enough. More pages of a hand make it easier to find."
    HALVES_DIFFER = "The two halves of this spread are in different hands."
    HAND_CHANGES = "The hand changes on this page, so no one name fits it."


type WhyUnnamed = Reason | Unnamed
"""Either the page's analysis finds no music on it, or its writing cannot be given a name."""
