/** Short names for classes. A page of boxes has room for a few letters each, and colours alone repeat. */

/** @import { SignClass } from "./vocabulary.js" */

/** @typedef {{tag: string, short: string}} Tag A few letters that no other class has, and a name to use if it fits. */

// These are judgements.
/** A glyph of up to so many characters is a sign, which is kept. A longer one only repeats the name. */
const LONGEST_SIGN = 3;
const MOST_INITIALS = 4;
/** A first word that so many classes share, such as "mensural", tells none of them apart. */
const SHARED_BY = 6;

/** The words of "note halfUp" are note, half and Up. @param {string} name */
const wordsOf = (name) => name.split(/[\s_]+|(?<=\p{Ll})(?=\p{Lu})/u).filter(Boolean);

/** The first so many characters of a text, none cut in half. @param {string} text @param {number} length */
const start = (text, length) => [...text].slice(0, length).join("");

/**
 * The tag of each class, by its name. Earlier classes choose first, so adding a class takes no other's tag.
 * @param {SignClass[]} classes @returns {Map<string, Tag>}
 */
export function tagsOf(classes) {
  const byFirstWord = Map.groupBy(classes, ({ name }) => wordsOf(name)[0]);
  const taken = new Set();
  return new Map(
    classes.map(({ name, glyph }) => {
      const words = wordsOf(name);
      const hasOtherWords = /\p{L}/u.test(words.slice(1).join(""));
      if (hasOtherWords && byFirstWord.get(words[0]).length >= SHARED_BY) words.shift();
      const proposals = [...([...glyph].length <= LONGEST_SIGN ? [glyph] : []), ...abbreviations(words)];
      let tag = proposals.find((each) => !taken.has(each));
      for (let number = 2; !tag || taken.has(tag); number += 1) tag = `${proposals[0]}${number}`;
      taken.add(tag);
      return [name, { tag, short: words.join(" ") }];
    }),
  );
}

/** Ways to shorten a name, the shortest first: "nhu", "nhup" for "note half up". @param {string[]} words */
function abbreviations(words) {
  const initials = words.slice(0, -1).map((word) => start(word, 1));
  const [before, last] = [initials.slice(0, MOST_INITIALS - 1).join(""), words.at(-1)];
  // A number is no use without all its digits.
  const least = before && !/^\d/.test(last) ? 1 : LONGEST_SIGN;
  return [0, 1, 2].map((more) => before + start(last, least + more));
}
