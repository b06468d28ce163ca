"""Damaging valid files at random."""

import json
import re

from hypothesis import settings
from hypothesis import strategies as st

QUICK = settings(max_examples=150)

_ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1e308,
    10**400,
    float("nan"),
    "",
    "x",
    "\0",
    "\ud800",
    "../a",
    [],
    [[]],
    [1],
    {},
    {"a": 1},
]
_ODD_WORDS = ["", "-1", "0", "nan", "inf", "1e999", "9" * 30, "x", "<", '"', ",", "\0", "\n", "é"]


@st.composite
def damaged_json(draw, content):
    """One value somewhere is replaced or removed."""
    parent = root = {"all": json.loads(content)}
    key = "all"
    while isinstance(parent[key], dict | list) and parent[key] and draw(st.integers(0, 9)) < 9:
        parent = parent[key]
        key = draw(st.sampled_from(list(parent) if isinstance(parent, dict) else range(len(parent))))
    parent[key] = draw(st.sampled_from(_ODD_VALUES))
    if parent is not root and draw(st.integers(0, 4)) == 4:
        del parent[key]
    return json.dumps(root["all"]).encode()


@st.composite
def damaged_text(draw, content):
    """A few words or signs are replaced, and the end may be cut off."""
    words = re.findall(r"[\w.]+|\W", content.decode())
    for _ in range(draw(st.integers(1, 3))):
        words[draw(st.integers(0, len(words) - 1))] = draw(st.sampled_from(_ODD_WORDS))
    return "".join(words[: draw(st.none() | st.integers(0, len(words)))]).encode()
