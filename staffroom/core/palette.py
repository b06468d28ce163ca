"""Colours that colour-blind people can tell apart (Okabe and Ito's set)."""

BLUE = "#0072B2"
VERMILION = "#D55E00"
GREEN = "#009E73"
PURPLE = "#CC79A7"
ORANGE = "#E69F00"
SKY = "#56B4E9"
GREY = "#8A8F98"

SERIES = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY)
