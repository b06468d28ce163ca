import assert from "node:assert/strict";
import { test } from "node:test";

import { actionOf } from "../../staffroom/dashboard/components/review/controls/keys.js";
import { Vocabulary } from "../../staffroom/dashboard/components/review/labels/vocabulary.js";
import { RULES } from "./fixtures.js";

const vocabulary = new Vocabulary(RULES.vocabulary);

test("classes and kinds come in the order of their keys", () => {
  assert.deepEqual(vocabulary.names, ["mora", "episema", "neume"]);
  assert.deepEqual([vocabulary.kinds, vocabulary.headName], [["marks", "neumes"], "neume"]);
});

for (const [what, event, expected] of [
  ["a class's key chooses it", { key: "8", code: "Digit8" }, ["relabel", "episema"]],
  ["so does its place on a French keyboard", { key: "è", code: "Digit7" }, ["relabel", "mora"]],
  ["a digit that no class has does nothing", { key: "1", code: "Digit1" }, undefined],
  ["Ctrl and a digit is left to the browser", { key: "8", code: "Digit8", ctrlKey: true }, undefined],
  [
    "AltGr and a digit is a bracket",
    { key: "[", code: "Digit8", altKey: true, getModifierState: () => true },
    ["previousPage"],
  ],
  ["a Mac types a bracket with Alt", { key: "]", code: "Digit9", altKey: true }, ["nextPage"]],
  [
    "a German keyboard types a slash with Shift and a digit",
    { key: "/", code: "Digit7", shiftKey: true },
    ["chooseClass"],
  ],
  ["a held key sets no class", { key: "8", code: "Digit8", repeat: true }, ["ignore"]],
  ["a held arrow goes on", { key: "ArrowRight", code: "ArrowRight", repeat: true }, ["next"]],
])
  test(what, () => assert.deepEqual(actionOf({ composedPath: () => [{}], ...event }, vocabulary), expected));
