"use strict";
// What the other scripts share. Text from the IR only ever goes into the page as text nodes.
const $ = (id) => document.getElementById(id);
const tracks = JSON.parse($("data").textContent);
const at = { track: 0, step: 0, cursor: 0, value: null, fault: 0, stop: -1 };
// The aligned rows on screen, each as [status, old row, new row], with -1 for a missing side.
let rows = [];

const track = () => tracks[at.track];
const step = () => track().steps[at.step];
const fault = () => step().faults?.[at.fault];
const markOf = (found, text = "") => make("span", found?.hint ? "unverified" : "fault", found ? `${found.hint ? "◇" : "✗"}${text}` : "");
const say = (text) => { $("status").textContent = text; };
const visible = (text) => text.replace(/[\x00-\x1f\u202a-\u202e\u2066-\u2069]/g, (c) => JSON.stringify(c).slice(1, -1).replace(c, "\ufffd"));

function make(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function blockAt(listing, row) {
  return listing?.blocks.find(([, label, size]) => row >= label && row <= label + size);
}

function switchTheme() {
  const root = document.documentElement;
  root.className = getComputedStyle(root).colorScheme === "dark" ? "light" : "dark";
}

$("theme").hidden = false;
$("theme").onclick = switchTheme;
