"use strict";
// Text from the IR only ever goes into the page through textContent.
const $ = (id) => document.getElementById(id);
const tracks = JSON.parse($("data").textContent);
const ROW = 20, STATUS = ["", "added", "removed", "changed", "moved"], SIGN = " +-~»";
const TOKEN = /(?<literal>(?<== )["'].*|(?<== )(?:-?\d\S*|true|false|null|\(\))$)|(?<variable>%\d+)|(?<label>\bbb\d+)|(?<callee>@[^\s(]+)|(?<muted>\[(?:Scalar|RcPtr|FatVal|Aggregate)\]|burden_(?:inc|dec)\b)|(?<retain>RcInc)|(?<release>RcDec|(?:rc|burden)_dec_\w+)|(?<keyword>\[(?:own|borrow)\]|(?<=^ +|= )[A-Z]\w+)/gs;
const at = { track: 0, step: 0, cursor: 0, value: null, fault: 0, stop: -1 };
let rows = [];

function make(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function shape(tag, attributes, ...children) {
  const node = document.createElementNS($("graph-seed").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const track = () => tracks[at.track];
const step = () => track().steps[at.step];
const fault = () => step().faults?.[at.fault];
const say = (text) => { $("status").textContent = text; };
const visible = (text) => text.replace(/[\x00-\x1f\u202a-\u202e\u2066-\u2069]/g, (c) => JSON.stringify(c).slice(1, -1).replace(c, "\ufffd"));

function expand({ runs = [] }) {
  return runs.flatMap(([status, old, now, length]) =>
    Array.from({ length }, (_, i) => [status, old < 0 ? -1 : old + i, now < 0 ? -1 : now + i]));
}

function valuesIn(listing, row) {
  return [...(listing?.rows[row] ?? "").replace(/= ["'].*/s, "").matchAll(/%(\d+)/g)].map((found) => listing.values[found[1]]);
}

function touches(other) {
  const { listings } = track();
  return expand(other).some(([status, old, now]) =>
    status && [...valuesIn(listings[other.old], old), ...valuesIn(listings[other.new], now)].includes(at.value));
}

function onPath(listing, row) {
  return listing.blocks.some(([id, label, size]) => row >= label && row <= label + size && fault()?.path.includes(id));
}

function cell(listing, row, status, isNew) {
  if (!listing || row < 0) return make("div");
  const tone = isNew && onPath(listing, row) ? "path_row" : status ? `${STATUS[status]}_row` : "";
  const node = make("div", tone, make("span", "muted", String(row + 1).padStart(5)), make("span", STATUS[status], ` ${SIGN[status]}`));
  const text = visible(listing.rows[row]);
  let end = 0;
  for (const found of text.matchAll(TOKEN)) {
    const role = Object.keys(found.groups).find((name) => found.groups[name]);
    const span = make("span", role, found[0]), value = listing.values[found[0].slice(1)];
    if (role === "variable" && value !== undefined) {
      span.dataset.value = value;
      span.className = (listing.counted.includes(value) ? `alias${value % 6}` : "") + (value === at.value ? " lit" : "");
    }
    node.append(text.slice(end, found.index), span);
    end = found.index + found[0].length;
  }
  node.append(text.slice(end), make("span", "comment", listing.notes[row] ? `  ‹${listing.notes[row]}›` : ""));
  node.title = text.trim();
  const remark = isNew && (fault()?.marks[row] ?? step().faults.find((other) => other.row === row)?.text.split(":")[0]);
  if (remark) node.append(make("span", "remark fault", `◂ ${remark}`));
  return node;
}

function drawCode() {
  const code = $("code"), { listings } = track(), { old, new: now, text } = step();
  if (text) return code.replaceChildren(make("div", "lines", ...text.map((line) => make("p", "", visible(line)))));
  const spacer = make("div");
  spacer.style.height = `${rows.length * ROW}px`;
  const first = Math.max(0, Math.floor(code.scrollTop / ROW) - 40);
  const drawn = rows.slice(first, first + Math.ceil(code.clientHeight / ROW) + 80).map(([status, left, right], i) => {
    const sides = [old !== null && cell(listings[old], left, status, false), cell(listings[now], right, status, true)];
    const node = make("div", first + i === at.cursor ? "row here" : "row", ...sides.filter(Boolean));
    node.style.top = `${(first + i) * ROW}px`;
    node.dataset.row = first + i;
    return node;
  });
  code.replaceChildren(spacer, ...drawn);
}

function entry(selected, action, ...children) {
  const node = make("p", selected ? "cursor_row" : "", ...children);
  node.onclick = action;
  return node;
}

function bar(role, count, most) {
  const node = make("i", role);
  node.style.width = `${(100 * count) / most}%`;
  return node;
}

function drawLists() {
  const wanted = $("filter").value.toLowerCase(), several = new Set(tracks.map((t) => t.program)).size > 1;
  $("functions").replaceChildren(...tracks.flatMap((t, i) => {
    if (!`${t.name} ${several ? t.program : ""}`.toLowerCase().includes(wanted)) return [];
    const name = make("span", "", visible(t.name), make("span", "muted", several ? ` ${visible(t.program.split("/").pop())}` : ""));
    return [entry(i === at.track, () => openTrack(i), name, make("span", "fault", t.steps.findLast((s) => s.faults)?.faults.length ? "✗" : ""))];
  }));
  const most = Math.max(1, ...track().steps.flatMap((s) => s.rc));
  $("passes").replaceChildren(entry(false, null, make("span", "muted", "pass"), make("span", "retain", "inc"), make("span", "release", "dec")),
    ...track().steps.map((s, i) => {
      const chart = make("span", "chart", bar("retain", s.rc[0], most), bar("release", s.rc[1], most));
      chart.title = `${s.rc[0]} retains, ${s.rc[1]} releases${s.delta && ` (${s.delta.trim()})`}`;
      const name = make("span", s.changed || !i ? "" : "muted", `${at.value !== null && touches(s) ? "◆" : ""}${s.text ? "#" : ""}${s.phase}`);
      return entry(i === at.step, () => goToStep(i), name, make("span", "fault", s.faults?.length ? "✗" : ""), make("span", "muted", s.rc.join("/")), chart);
    }));
  const list = $("functions"), current = list.querySelector(".cursor_row");
  if (current) list.scrollTop = current.offsetTop - list.offsetTop - list.clientHeight / 2;
}

// Each block sits one layer below its deepest predecessor; back edges loop round the side.
function layOut(listing) {
  const blocks = new Map(listing.blocks.map((block) => [block[0], block])), order = [], seen = new Set(), stack = [listing.entry];
  while (stack.length) {
    const item = stack.pop();
    if (Array.isArray(item)) order.push(item);
    else if (blocks.has(item) && !seen.has(item)) { seen.add(item); stack.push(blocks.get(item), ...blocks.get(item)[3]); }
  }
  order.reverse();
  const rank = new Map(order.map(([id], i) => [id, i])), depth = new Map(), layers = [];
  for (const [id, , , targets] of order) {
    const own = depth.get(id) ?? 0;
    (layers[own] ??= []).push(id);
    for (const target of targets) if (rank.get(target) > rank.get(id)) depth.set(target, Math.max(depth.get(target) ?? 0, own + 1));
  }
  const width = Math.max(3, ...layers.map((layer) => layer.length)) * 58 + 40;
  const places = new Map(layers.flatMap((layer, y) => layer.map((id, x) => [id, [width / 2 + (x - (layer.length - 1) / 2) * 58, 22 + y * 46]])));
  return { order, places, width, height: layers.length * 46 };
}

function drawGraph() {
  const listing = track().listings[step().new];
  if (!listing) return $("graph").replaceChildren();
  const { order, places, width, height } = layOut(listing), path = fault()?.path ?? [];
  const taken = new Set(path.map((id, i) => `${id} ${path[i + 1]}`)), edited = new Set();
  let last = 0;
  for (const [status, , now] of rows) { last = now < 0 ? last : now; if (status) edited.add(last); }
  const arrow = shape("marker", { id: "arrow", refX: 6, refY: 3, markerWidth: 6, markerHeight: 6, markerUnits: "userSpaceOnUse", orient: "auto" }, shape("path", { d: "M0 0L6 3L0 6" }));
  const svg = shape("svg", { width, height, role: "img", "aria-label": "Control-flow graph" }, arrow);
  for (const [id, label, size, targets] of order) {
    const [x, y] = places.get(id);
    targets.forEach((target, i) => {
      if (!places.has(target)) return;
      const [u, v] = places.get(target), side = v <= y ? -1 : 1, swing = side * Math.min(70, 34 + Math.abs(v - y) / 8);
      const d = v - y === 46 ? `M${x} ${y + 10}L${u} ${v - 10}` : `M${x + side * 24} ${y}C${x + swing} ${y} ${u + swing} ${v - 4} ${u + side * 24} ${v - 4}`;
      const unwinds = i === 1 && / unwind bb\d+$/.test(listing.rows[label + size]);
      svg.append(shape("path", { d, "marker-end": "url(#arrow)", class: `${taken.has(`${id} ${target}`) ? "witness" : ""} ${unwinds ? "unwind" : ""}` }));
    });
    const changed = Array.from({ length: size + 1 }, (_, i) => label + i).some((row) => edited.has(row));
    const node = shape("g", { class: `${changed ? "edited" : ""} ${path.includes(id) ? "witness" : ""}` },
      shape("rect", { x: x - 24, y: y - 10, width: 48, height: 20, rx: 5 }), shape("text", { x, y: y + 4 }, `${changed ? "~" : ""}bb${id}`));
    node.onclick = () => reveal(null, label);
    svg.append(node);
  }
  $("graph").replaceChildren(svg);
}

function draw() {
  const { phase, from, by, old, faults = [], changes = [] } = step();
  rows = expand(step());
  const titles = [old != null && `before · ${from}`, `@${track().name} · ${by === phase ? phase : `${phase} (changes by ${by})`}`];
  $("titles").replaceChildren(...titles.filter(Boolean).map((title) => make("b", "", visible(title))));
  $("changes").replaceChildren(
    ...faults.map((found, i) => entry(false, () => showFault(at.track, at.step, i), make("span", "fault", `✗ ${visible(found.text)}`))),
    ...changes.map(([text, before, after]) => entry(false, () => reveal(before, after), visible(text))));
  drawLists();
  drawGraph();
  drawCode();
}

function moveTo(cursor) {
  const code = $("code");
  at.cursor = Math.max(0, Math.min(cursor, rows.length - 1));
  const top = at.cursor * ROW;
  if (top < code.scrollTop || top + ROW > code.scrollTop + code.clientHeight) code.scrollTop = top - code.clientHeight / 3;
  drawCode();
  const place = { fn: track().name, n: at.track, pass: step().phase, line: Math.max(0, rows[at.cursor]?.[2] ?? 0) + 1 };
  history.replaceState(null, "", `#${new URLSearchParams(place)}`);
}

function reveal(before, after) {
  moveTo(rows.findIndex((row) => (after !== null ? row[2] === after : row[1] === before)));
}

function openTrack(index, stepIndex) {
  const { steps } = tracks[index], interesting = steps.findIndex((s) => s.changed && !s.text);
  Object.assign(at, { track: index, fault: 0, stop: -1, value: index === at.track ? at.value : null });
  at.step = stepIndex ?? (interesting >= 0 ? interesting : steps.length - 1);
  draw();
  moveTo(0);
}

function goToStep(index) {
  const [, old = -1, now = -1] = rows[at.cursor] ?? [], left = step(), target = track().steps[index];
  if (!target) return;
  Object.assign(at, { step: index, fault: 0, stop: -1 });
  draw();
  // Stay on the same instruction where the two steps share a version of the function.
  const same = rows.findIndex((row) => (target.old === left.new ? row[1] === now : target.new === left.old ? row[2] === old : row[2] === now));
  moveTo(same < 0 ? at.cursor : same);
}

function stepOn(direction, wanted) {
  for (let i = at.step + direction; track().steps[i]; i += direction) if (wanted(track().steps[i], i)) return goToStep(i);
}

function showFault(trackIndex, stepIndex, index) {
  openTrack(trackIndex, stepIndex);
  at.fault = index;
  draw();
  reveal(null, fault().row);
}

function nextFault() {
  const all = tracks.flatMap((t, i) => {
    const first = t.steps.findIndex((s) => s.faults?.length);
    return first < 0 ? [] : t.steps[first].faults.map((_, k) => [i, first, k]);
  });
  const here = all.findIndex(([i, j, k]) => i === at.track && j === at.step && k === at.fault && rows[at.cursor]?.[2] === fault().row);
  if (all.length) showFault(...all[(here + 1) % all.length]);
  else say("No fault was found.");
}

function walkWitness() {
  if (!fault()) return nextFault();
  const { stops, marks } = fault();
  at.stop = (at.stop + 1) % stops.length;
  reveal(null, stops[at.stop]);
  say(`Witness ${at.stop + 1}/${stops.length}: ${marks[stops[at.stop]] ?? "this edge is taken"}`);
}

function nextChange(direction) {
  for (let i = at.cursor + direction; rows[i]; i += direction) if (rows[i][0] && !rows[i - 1]?.[0]) return moveTo(i);
  stepOn(direction, (s) => s.changed);
}

function follow(value) {
  at.value = value ?? null;
  drawLists();
  drawCode();
}

function followNext() {
  const values = [...new Set(valuesIn(track().listings[step().new], rows[at.cursor]?.[2]))];
  follow(values[values.indexOf(at.value) + 1]);
}

function openLink() {
  const link = new URLSearchParams(location.hash.slice(1)), name = link.get("fn");
  const index = tracks[link.get("n")]?.name === name ? Number(link.get("n")) : tracks.findIndex((t) => t.name === name);
  if (index < 0) return false;
  const stepIndex = tracks[index].steps.findLastIndex((s) => s.phase === link.get("pass")), row = Number(link.get("line") ?? 1) - 1;
  openTrack(index, stepIndex < 0 ? undefined : stepIndex);
  at.fault = Math.max(0, step().faults?.findIndex((found) => found.row === row) ?? 0);
  draw();
  reveal(null, row);
  $("stepper").scrollIntoView({ block: "nearest" });
  return true;
}

function switchTheme() {
  const root = document.documentElement, dark = getComputedStyle(root).colorScheme === "dark";
  root.className = dark ? "light" : "dark";
}

const worthSeeing = (s, i) => s.changed || !i || i === track().steps.length - 1;
const KEYS = {
  "ArrowRight l": () => stepOn(1, worthSeeing), "ArrowLeft h": () => stepOn(-1, worthSeeing),
  "ArrowDown j": () => moveTo(at.cursor + 1), "ArrowUp k": () => moveTo(at.cursor - 1),
  g: () => moveTo(0), G: () => moveTo(rows.length),
  "]": () => openTrack(Math.min(at.track + 1, tracks.length - 1)), "[": () => openTrack(Math.max(at.track - 1, 0)),
  "}": () => stepOn(1, touches), "{": () => stepOn(-1, touches),
  n: () => nextChange(1), N: () => nextChange(-1), f: nextFault, w: walkWitness,
  Enter: followNext, Escape: () => follow(null), F: () => $("filter").focus(),
};

$("theme").hidden = false;
$("theme").onclick = switchTheme;
document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target === $("filter")) return event.key === "Enter" || event.key === "Escape" ? $("code").focus() : undefined;
  if (event.key === "T") return switchTheme();
  const keys = Object.keys(KEYS).find((names) => names.split(" ").includes(event.key));
  if (!tracks.length || !keys || (event.key === "Enter" && event.target.matches("a, summary, button"))) return;
  event.preventDefault();
  say("");
  KEYS[keys]();
  $("stepper").scrollIntoView({ block: "nearest" });
};

if (tracks.length) {
  $("stepper").hidden = false;
  $("code").onscroll = window.onresize = drawCode;
  $("filter").oninput = drawLists;
  $("code").onclick = ({ target }) => {
    const row = target.closest(".row"), { value } = target.dataset;
    if (row) moveTo(Number(row.dataset.row));
    if (value !== undefined) follow(Number(value) === at.value ? null : Number(value));
  };
  window.onhashchange = openLink;
  document.querySelectorAll("main a").forEach((link) => { link.onclick = () => { if (link.hash === location.hash) openLink(); }; });
  if (!openLink()) {
    openTrack(Math.max(0, tracks.findIndex((t) => t.steps.some((s) => s.changed))));
    if (tracks.some((t) => t.steps.some((s) => s.faults?.length))) nextFault();
    history.replaceState(null, "", location.pathname);
  }
}
