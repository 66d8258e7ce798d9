// The segmenter's words beside jieba's, and each character's four tag probabilities.

import { naming, values } from "./api.js";
import { catalog } from "./catalog.js";
import { html, scroller } from "./dom.js";
import { visible } from "./format.js";
import { say } from "./language.js";
import { curl, keywords, literal, python } from "./snippets.js";
import { TextInput } from "./text-input.js";

const METHOD = "SegmenterService/Segment";
const TAGS = { begin: "B", middle: "M", end: "E", single: "S" };

const request = (text, model) => ({
  texts: [text],
  ...naming(model),
  options: { probabilities: true },
});

function spans({ ends }) {
  return ends.map((end, index) => `${ends[index - 1] ?? 0}-${end}`);
}

/** A row of words, with those marked that the other cut lacks. */
function drawCut(name, cut, other) {
  const shared = new Set(spans(other ?? cut));
  const items = spans(cut).map((span, index) =>
    html("li", {}, html(shared.has(span) ? "span" : "mark", {}, visible(cut.words[index]))),
  );
  return [
    html("dt", {}, name),
    html("dd", {}, scroller(name, html("ol", { class: "cut", lang: "zh-Hans" }, items))),
  ];
}

function drawComparison({ name, cut, jieba }) {
  const rows = [drawCut(name, cut, jieba), jieba ? drawCut("jieba", jieba, cut) : []];
  const same = jieba && String(cut.ends) === String(jieba.ends);
  const verdict = jieba ? (same ? "words.same" : "words.differ") : "words.noJieba";
  return html(
    "figure",
    {},
    html("dl", { class: "cuts" }, ...rows),
    html("figcaption", {}, say(verdict)),
  );
}

/** The network reads code points, so a joiner or a combining mark has a column of its own. */
function drawCharacter(character, probabilityOf) {
  const shapeless = /(?!\s)[\p{C}\p{M}]/u.test(character);
  const hex = character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
  const bars = Object.entries(TAGS).map(([tag, letter]) => {
    const share = probabilityOf(tag);
    const stress = share >= 0.5 ? "likely" : share < 0.1 ? "faint" : "";
    const attributes = { class: `tag ${tag} ${stress}`, "--share": share };
    return html("span", attributes, html("b", {}, letter), ` ${Math.round(100 * share)}`);
  });
  const glyph = shapeless ? html("small", {}, hex) : visible(character);
  return html("span", { class: "character" }, html("span", { class: "glyph" }, glyph), bars);
}

function drawProbabilities({ words, ends, probabilities }) {
  const items = words.map((word, index) => {
    const start = ends[index - 1] ?? 0;
    const columns = [...word].map((character, offset) =>
      drawCharacter(character, (tag) => probabilities[tag][start + offset]),
    );
    return html("li", {}, columns);
  });
  const legend = Object.entries(TAGS).map(([tag, letter]) =>
    html("span", { class: `key ${tag}` }, html("b", {}, letter), say(`words.${tag}`)),
  );
  return html(
    "figure",
    {},
    scroller(say("words.figure"), html("ol", { class: "tagged", lang: "zh-Hans" }, items)),
    html("figcaption", { class: "legend" }, html("span", {}, say("words.figure")), legend),
  );
}

export const words = {
  name: "words",
  task: "segmenter",
  Input: TextInput,
  examples: [
    "他把手举得很高，才够到门把手",
    "清华计算机系的学生在研究生命的起源",
    "南京市长江大桥",
    "乒乓球拍卖完了",
  ],

  async ask(text, model, signal) {
    const [[cut], [jieba]] = await Promise.all([
      values(METHOD, request(text, model), signal),
      catalog.find("jieba") ? values(METHOD, { texts: [text], model: "jieba" }, signal) : [],
    ]);
    return { name: model.name, cut, jieba };
  },

  draw: (result) => [drawComparison(result), drawProbabilities(result.cut)],

  sumUp: ({ cut }) => cut.words.join(" / "),

  code: (text, model) => ({
    python: python(`text = ${literal(text)}`, [
      `cut = client.segment(text, probabilities=True${keywords(model)})`,
      "print(cut.words, cut.probabilities)",
      ...(catalog.find("jieba") ? ['print(client.segment(text, model="jieba").words)'] : []),
    ]),
    curl: curl(METHOD, request(text, model)),
  }),
};
