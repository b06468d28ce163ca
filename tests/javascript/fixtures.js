/** What the tests share. The classes are made up, so that nothing passes by knowing Staffroom's own. */

/** A class of the vocabulary. */
const sign = (name, kind, key, links_to = null) => ({ name, kind, key, links_to, colour: "#000", glyph: name[0] });

export const RULES = {
  vocabulary: {
    revision: 0,
    classes: [
      sign("neume", "neumes", "9"),
      sign("episema", "marks", "8", "neume"),
      sign("mora", "marks", "7", "neume"),
    ],
  },
  states: {
    all: ["proposed", "suspected", "accepted", "corrected", "added", "rejected", "unsure", "disputed"],
    undecided: ["proposed", "suspected"],
    verified: ["accepted", "corrected", "added"],
    checked: ["accepted", "corrected", "added", "rejected"],
    open: ["proposed", "unsure", "disputed"],
  },
  first_added_id: 2 ** 32,
  max_comment_length: 2000,
};

/** A label that lies further right the higher its id is. */
export const label = (id, state = "proposed", more = {}) => ({
  id,
  state,
  label: "mora",
  box: [50 * id, 10, 20, 20],
  score: 1,
  run: 1,
  ...more,
});

/** Node has no DOMMatrix. The tests' pages lie upright, so every matrix is the identity. */
export class IdentityMatrix {
  a = 1;
  b = 0;
  c = 0;
  d = 1;
  e = 0;
  f = 0;
  rotate = () => this;
  scale = () => this;
  translate = () => this;
  multiply = () => this;
  inverse = () => this;
}

/** Like the browser's localStorage, whose keys are its own properties. */
export class FakeStorage {
  getItem(name) {
    return this[name] ?? null;
  }

  setItem(name, value) {
    this[name] = value;
  }

  removeItem(name) {
    delete this[name];
  }
}

/** Set a global for the tests of one file, even one that Node has a getter for. */
export const provide = (name, value) => Object.defineProperty(globalThis, name, { value, configurable: true });
