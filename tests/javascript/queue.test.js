import assert from "node:assert/strict";
import { test } from "node:test";

import { Pages } from "../../staffroom/dashboard/components/review/labels/pages.js";
import { isComplete, progressOf } from "../../staffroom/dashboard/components/review/labels/progress.js";
import { Queue, defaultFilters } from "../../staffroom/dashboard/components/review/labels/queue.js";
import { Vocabulary } from "../../staffroom/dashboard/components/review/labels/vocabulary.js";
import { IdentityMatrix, RULES, label, provide } from "./fixtures.js";

provide("DOMMatrix", IdentityMatrix);
provide("createImageBitmap", async () => ({}));

/** A queue over a pretend server. `stored` has each page's labels by its id, or null for a page that was removed. */
async function review(stored, filters = {}, { doubtful = [], blind, marked = [] } = {}) {
  const asked = [];
  const server = { classes: RULES.vocabulary };
  provide("fetch", async (address) => {
    const { pathname, searchParams } = new URL(address, "http://staffroom.invalid");
    const [, route, id] = pathname.split("/").slice(1);
    if (route === "queue") {
      asked.push(Object.fromEntries(searchParams));
      return Response.json(doubtful.map(([page, symbol]) => ({ page, symbol })));
    }
    if (route === "classes") return Response.json(server.classes);
    if (!stored[id]) return new Response("Removed.", { status: 410 });
    const page = { width: 1000, height: 1000, upright: { turn: 0, stretch: 1 } };
    return Response.json({
      labels: stored[id],
      gone: [],
      whole: true,
      marked,
      cursor: [server.classes.revision],
      page,
    });
  });
  const pages = new Pages(RULES, new Vocabulary(RULES.vocabulary), { base: "base", messages: [] }, () => "Anna", blind);
  const queue = new Queue(pages, { ...defaultFilters(pages.vocabulary), ...filters });
  return { queue, pages, asked, server, page: await pages.get(1).load() };
}

const decide = (page, id, state) => page.stage({ ...page.labels.get(id), state, key: `${id}` }, "Anna");
const NOWHERE = { page: 1, symbol: null };

for (const [filters, expected] of [
  [{}, [0, 1, 3]],
  [{ classes: "all" }, [0, 1, 2, 3]],
  [{ classes: "episema" }, [1]],
  [{ classes: "neumes" }, [2]],
  [{ states: "undecided" }, [0]],
  [{ states: "unsure" }, [3]],
  [{ order: "doubt" }, [0, 3]],
])
  test(`the filters ${JSON.stringify(filters)} let the labels ${expected} through`, async () => {
    const labels = [
      label(0),
      label(1, "accepted", { label: "episema" }),
      label(2, "proposed", { label: "neume" }),
      label(3, "unsure"),
    ];
    const { queue } = await review({ 1: labels }, filters);
    assert.deepEqual(
      labels.filter(queue.wants).map(({ id }) => id),
      expected,
    );
  });

test("reading order goes line by line, and starts at the first box that needs a decision", async () => {
  const below = label(0, "proposed", { box: [0, 500, 20, 20] });
  const { queue, page } = await review({ 1: [below, label(3), label(2), label(1, "accepted")] });
  const next = (id, direction) => queue.nextOnPage(page, id, direction)?.symbol;
  assert.deepEqual([next(null, 1), next(2, 1), next(3, 1), next(0, 1)], [2, 3, 0, undefined]);
  assert.deepEqual([next(2, -1), next(1, -1)], [1, undefined]);
});

test("after a decision the queue passes over what has one, and goes round but not to what was set aside", async () => {
  const { queue, page } = await review({ 1: [label(0, "unsure"), label(1), label(2), label(3, "rejected"), label(4)] });
  assert.equal(queue.nextOnPage(page, 2, 1, true).symbol, 4);
  assert.equal(queue.nextOnPage(page, 4, 1, true).symbol, 1);
});

test("the doubtful order crosses pages, and passes over removed pages and what has been decided", async () => {
  const doubtful = [
    [2, 1],
    [3, 0],
    [2, 0],
    [1, 0],
  ];
  const stored = { 1: [label(0)], 2: [label(0, "accepted"), label(1)], 3: null };
  const { queue } = await review(stored, { order: "doubt" }, { doubtful });
  const first = await queue.doubtful.next(NOWHERE, 1, false);
  const second = await queue.doubtful.next(first, 1, true);
  assert.deepEqual([first.page, first.symbol, second.page, second.symbol], [2, 1, 1, 0]);
  assert.equal(await queue.doubtful.next(second, 1, true), undefined);
});

test("the way back leads to a decided box, and the next round holds only what is still open", async () => {
  const doubtful = [
    [1, 0],
    [1, 1],
  ];
  const { queue, page } = await review({ 1: [label(0), label(1)] }, { order: "doubt" }, { doubtful });
  const first = await queue.doubtful.next(NOWHERE, 1, false);
  decide(page, 0, "accepted");
  const second = await queue.doubtful.next(first, 1, true);
  assert.equal((await queue.doubtful.next(second, -1, false))?.symbol, 0);
  assert.equal(await queue.doubtful.startNextRound(), 1);
  assert.equal((await queue.doubtful.next(NOWHERE, 1, false)).symbol, 1);
});

test("a blind review asks for every state, so that the main review does not choose what it sees", async () => {
  const { queue, asked } = await review({ 1: [] }, { order: "doubt" }, { blind: "Bo" });
  await queue.doubtful.next(NOWHERE, 1, false);
  assert.deepEqual(asked[0].states.split(","), RULES.states.all);
});

test("progress counts the queue's classes, and a possible miss only as a question", async () => {
  const states = ["accepted", "rejected", "proposed", "unsure", "suspected"];
  const labels = [...states.map((state, id) => label(id, state)), label(5, "disputed", { label: "neume" })];
  const { queue, page } = await review({ 1: labels });
  assert.deepEqual(progressOf(page, queue), { checked: 2, total: 4, suspected: 1, unsure: 1, disputed: 1 });
});

test("a complete page is open again once a verified sign loses what it is tied to", async () => {
  const labels = [label(0, "proposed", { label: "neume" }), label(1, "accepted", { note_head: 0 })];
  const { page } = await review({ 1: labels }, {}, { marked: ["marks"] });
  assert.deepEqual([isComplete(page, ["marks"]), isComplete(page, ["marks", "neumes"])], [true, false]);
  decide(page, 0, "rejected");
  assert.equal(isComplete(page, ["marks"]), false);
});

test("edits that still wait follow a rename, and a retired class leaves the page", async () => {
  const stored = { 1: [label(0), label(1, "proposed", { label: "episema" })] };
  const { page, pages, server } = await review(stored);
  decide(page, 0, "accepted");
  decide(page, 1, "accepted");
  const [neume, episema, mora] = RULES.vocabulary.classes;
  const classes = [neume, { ...episema, retired: true }, { ...mora, name: "dot", former_names: ["mora"] }];
  server.classes = { revision: 1, classes };
  stored[1] = [label(0, "proposed", { label: "dot" })];
  await page.sync();
  assert.deepEqual(
    [...page.labels.values()].map(({ id, label: name, state }) => [id, name, state]),
    [[0, "dot", "accepted"]],
  );
  assert.deepEqual([pages.vocabulary.names, pages.vocabulary.nameForKey("8")], [["dot", "neume"], undefined]);
  assert.deepEqual(pages.vocabulary.everyNameIn("marks"), ["dot", "mora"]);
});
