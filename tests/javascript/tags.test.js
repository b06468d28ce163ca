import assert from "node:assert/strict";
import { test } from "node:test";

import { tagsOf } from "../../staffroom/dashboard/components/review/labels/tags.js";

const tagsFor = (names) => [...tagsOf(names.map((name) => ({ name, glyph: name }))).values()];

test("a tag leaves out a word that many classes share, and grows until no other class has it", () => {
  const names = ["note half up", "note whole", "note wholeBlack", "rest breve", "rest brevis", "custos"];
  const tags = tagsFor([...names.map((name) => `mensural ${name}`), "𝄞"]);
  assert.deepEqual(
    tags.map(({ tag }) => tag),
    ["nhu", "nw", "nwB", "rb", "rbr", "cus", "𝄞"],
  );
  assert.equal(tags[0].short, "note half up");
});

test("200 classes with nearly one name all get tags of their own", () => {
  const tags = tagsFor(Array.from({ length: 200 }, (_, number) => `semibrevis${number}`));
  assert.equal(new Set(tags.map(({ tag }) => tag)).size, 200);
});
