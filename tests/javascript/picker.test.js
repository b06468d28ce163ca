import assert from "node:assert/strict";
import { test } from "node:test";

import { matching } from "../../staffroom/dashboard/components/review/dialogs/picker.js";

const TITLES = ["Semibrevis", "Rest of a brevis", "Brevis, coloured", "Brevis", "Clé (.*"];

for (const [typed, expected] of [
  ["", TITLES],
  ["brevis", ["Brevis", "Brevis, coloured", "Rest of a brevis", "Semibrevis"]],
  ["BREV_rest", ["Rest of a brevis"]],
  ["cle (.*", ["Clé (.*"]],
  [".+", []],
])
  test(`a search for "${typed}" finds the likeliest class first`, () => {
    const found = matching(
      TITLES.map((title) => ({ title })),
      typed,
    );
    assert.deepEqual(
      found.map(({ title }) => title),
      expected,
    );
  });
