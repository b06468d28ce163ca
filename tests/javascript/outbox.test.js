import assert from "node:assert/strict";
import { afterEach, beforeEach, mock, test } from "node:test";

import { Outbox } from "../../staffroom/dashboard/components/review/labels/outbox.js";
import { FakeStorage, provide } from "./fixtures.js";

const NOW = 1_800_000_000_000;

/** For each request that was made, the keys of its messages. */
let requests;
/** Gives the response to a list of messages. */
let answer;
let tab;

const message = (key, comment = "") => ({ page: 1, file: "f", author: "A", blind: false, edits: [{ key, comment }] });
const keysOf = (messages) => messages.map(({ edits }) => edits[0].key);
const receipts = (outcomeOf) => (messages) => Response.json({ receipts: keysOf(messages).map(outcomeOf) });
const storeAll = receipts(() => ({ outcome: "stored", note: "" }));
const noAnswer = () => Promise.reject(new TypeError("Failed to fetch"));

/** Let the clock run, and then everything that is under way end. */
async function pass(milliseconds = 0) {
  mock.timers.tick(milliseconds);
  for (let turn = 0; turn < 20; turn++) await new Promise(setImmediate);
}

beforeEach(() => {
  mock.timers.enable({ apis: ["setTimeout", "setInterval", "Date"], now: NOW });
  [requests, answer, tab] = [[], storeAll, new EventTarget()];
  provide("localStorage", new FakeStorage());
  provide("addEventListener", tab.addEventListener.bind(tab));
  provide("fetch", async (_, { body }) => {
    requests.push(keysOf(JSON.parse(body)));
    return answer(JSON.parse(body));
  });
});
afterEach(() => mock.timers.reset());

test("a message stays in the storage until the server has stored it", async () => {
  const outbox = new Outbox("base");
  outbox.put(message("a"));
  assert.deepEqual({ ...localStorage }, { [`base/outbox/${NOW}/a`]: JSON.stringify(message("a")) });
  await outbox.flush();
  assert.deepEqual([requests, outbox.size, { ...localStorage }], [[["a"]], 0, {}]);
});

test("what an earlier tab left is delivered oldest first, and another workspace's is left alone", async () => {
  // Released versions wrote these names.
  localStorage.setItem("base/outbox/1700000000002/b", JSON.stringify(message("b")));
  localStorage.setItem("base/outbox/1700000000001/z", JSON.stringify(message("z")));
  localStorage.setItem("other/outbox/1700000000000/c", JSON.stringify(message("c")));
  await new Outbox("base").flush();
  assert.deepEqual([requests, Object.keys(localStorage)], [[["z", "b"]], ["other/outbox/1700000000000/c"]]);
});

test("messages of the same millisecond keep their order through a reload", async () => {
  answer = noAnswer;
  const outbox = new Outbox("base");
  for (const key of "zyx") outbox.put(message(key));
  assert.deepEqual(keysOf(new Outbox("base").messages), [..."zyx"]);
  await pass();
});

for (const [what, failure, problem] of [
  ["a stopped server", noAnswer, "The server does not answer."],
  [
    "a proxy's error page",
    () => new Response("<h1>", { status: 502, headers: { "content-type": "text/html" } }),
    "The server failed (status 502).",
  ],
  ["a full disk", receipts(() => ({ outcome: "waiting", note: "The disk is full." })), "The disk is full."],
])
  test(`after ${what}, the messages are sent again in their order`, async () => {
    answer = failure;
    const outbox = new Outbox("base");
    outbox.put(message("a"));
    await outbox.flush();
    outbox.put(message("b"));
    assert.deepEqual([outbox.problem, Object.keys(localStorage).length], [problem, 2]);
    answer = storeAll;
    await pass(1000);
    assert.deepEqual([requests, outbox.problem, outbox.size], [[["a"], ["a", "b"]], "", 0]);
  });

test("a refused message is dropped, and its reason is kept until it has been read", async () => {
  answer = receipts(() => ({ outcome: "refused", note: "No such label." }));
  const outbox = new Outbox("base");
  for (const key of "ab") outbox.put(message(key));
  await outbox.flush();
  const afterReload = new Outbox("base");
  const notes = Object.values(afterReload.notices).map(({ note }) => note);
  assert.deepEqual([afterReload.size, notes], [0, ["No such label.", "No such label."]]);
  afterReload.forgetNotices();
  assert.deepEqual(outbox.notices, {});
});

test("another tab's message is taken over only once it seems abandoned", async () => {
  const outbox = new Outbox("base");
  await pass(4000);
  localStorage.setItem(`base/outbox/${Date.now()}/a`, JSON.stringify(message("a")));
  await pass(1000);
  assert.deepEqual(requests, []);
  await pass(5000);
  assert.deepEqual([requests, outbox.size], [[["a"]], 0]);
});

test("with a full storage, a message is still delivered, and the tab asks before it closes", async () => {
  localStorage.setItem = () => assert.fail("The quota is exceeded.");
  const outbox = new Outbox("base");
  const mayClose = () => tab.dispatchEvent(new Event("beforeunload", { cancelable: true }));
  outbox.put(message("a"));
  assert.equal(mayClose(), false);
  await outbox.flush();
  assert.deepEqual([requests, mayClose()], [[["a"]], true]);
});

test("a closing tab sends as many messages as a browser lets it", async () => {
  const sendBeacon = mock.fn();
  provide("navigator", { sendBeacon });
  answer = noAnswer;
  const outbox = new Outbox("base");
  for (const key of "abc") outbox.put(message(key, "x".repeat(25_000)));
  await pass();
  tab.dispatchEvent(new Event("pagehide"));
  const [address, body] = sendBeacon.mock.calls[0].arguments;
  assert.deepEqual([address, keysOf(JSON.parse(body))], ["base/edits", ["a", "b"]]);
});
