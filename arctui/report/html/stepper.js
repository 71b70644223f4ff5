// The lists, the moves between steps, links and keys.

function touches(other) {
  const { listings } = track();
  return expand(other).some(([status, old, now]) =>
    status && [...valuesIn(listings[other.old], old), ...valuesIn(listings[other.new], now)].includes(at.value));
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
    const name = make("span", "", visible(t.short), make("span", "muted", several ? ` ${visible(t.program.split("/").pop())}` : ""));
    return [entry(i === at.track, () => openTrack(i), name, markOf(t.steps.findLast((s) => s.faults)?.faults[0]))];
  }));
  const most = Math.max(1, ...track().steps.flatMap((s) => s.rc));
  $("passes").replaceChildren(entry(false, null, make("span", "muted", "pass"), make("span", "retain", "inc"), make("span", "release", "dec")),
    ...track().steps.map((s, i) => {
      const chart = make("span", "chart", bar("retain", s.rc[0], most), bar("release", s.rc[1], most));
      chart.title = `${s.rc[0]} retains, ${s.rc[1]} releases${s.delta && ` (${s.delta.trim()})`}`;
      const name = make("span", s.changed || !i ? "" : "muted", `${at.value !== null && touches(s) ? "◆" : ""}${s.text ? "#" : ""}${s.phase}`);
      return entry(i === at.step, () => goToStep(i), name, markOf(s.faults?.[0]), make("span", "muted", s.rc.join("/")), chart);
    }));
  const list = $("functions"), current = list.querySelector(".cursor_row");
  if (current) list.scrollTop = current.offsetTop - list.offsetTop - list.clientHeight / 2;
}

function titlesOf({ phase, from, by, old }) {
  const here = `${track().sigil}${track().short} · ${by === phase ? phase : `${phase} (changes by ${by})`}`;
  const [older, newer] = track().sides ?? [`before · ${from}`];
  const titles = [newer ? `${newer} · ${here}` : here];
  if ((old ?? null) !== null) titles.unshift(older);
  return layout.unified ? [titles.join(" → ")] : titles;
}

function draw() {
  const { faults = [], changes = [] } = step();
  rows = expand(step());
  $("changes").replaceChildren(
    ...faults.map((found, i) => entry(false, () => showFault(at.track, at.step, i), markOf(found, ` ${visible(found.text)}`))),
    ...changes.map(([text, before, after]) => entry(false, () => reveal(before, after), visible(text))));
  drawLists();
  drawGraph();
  drawCode();
  $("titles").replaceChildren(...titlesOf(step()).map((title) => make("b", "", visible(title))));
}

function redraw() {
  draw();
  markCursor();
  markBlock();
}

function moveTo(cursor) {
  at.cursor = Math.max(0, Math.min(cursor, rows.length - 1));
  markCursor();
  markBlock();
  const [, old = -1, now = -1] = rows[at.cursor] ?? [];
  const row = now < 0 && old >= 0 ? { removed: old + 1 } : { line: Math.max(0, now) + 1 };
  history.replaceState(null, "", `#${new URLSearchParams({ fn: track().name, n: at.track, pass: step().phase, ...row })}`);
}

function reveal(before, after) {
  moveTo(rows.findIndex((row) => (after !== null ? row[2] >= after : row[1] === before)));
}

// Where it got its RC ops, or else the first change.
function openingStep({ steps, sides }) {
  const candidates = [steps.findIndex((s) => s.counts && !sides), steps.findIndex((s) => s.changed && !s.text), steps.length - 1];
  return candidates.find((index) => index >= 0);
}

function openTrack(index, stepIndex = openingStep(tracks[index]), faultIndex = 0) {
  Object.assign(at, { track: index, step: stepIndex, fault: faultIndex, stop: -1, value: index === at.track ? at.value : null });
  draw();
  moveTo(rows.findIndex(([status]) => status));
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
  openTrack(trackIndex, stepIndex, index);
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

function nextMatch(direction, first = 1) {
  const wanted = $("search").value.toLowerCase();
  for (let distance = first; distance <= rows.length; distance++) {
    const row = (at.cursor + direction * distance + rows.length) % rows.length;
    if (rowNodes[row].textContent.toLowerCase().includes(wanted)) return moveTo(row);
  }
  say("No match at this pass.");
}

function nextChange(direction) {
  if ($("search").value) return nextMatch(direction);
  for (let i = at.cursor + direction; rows[i]; i += direction) if (rows[i][0] && !rows[i - 1]?.[0]) return moveTo(i);
  stepOn(direction, (s) => s.changed);
}

function follow(value) {
  at.value = value ?? null;
  drawLists();
  lightValue();
}

function followNext() {
  const values = [...new Set(valuesIn(track().listings[step().new], rows[at.cursor]?.[2]))];
  follow(values[values.indexOf(at.value) + 1]);
}

function goToDefinition() {
  const listing = track().listings[step().new];
  const row = rows[at.cursor]?.[2];
  const pieces = piecesOf(listing, row);
  const block = blockAt(listing, row);
  const target = block && row === block[1] + block[2] && listing.blocks.find(([id]) => id === block[3][0]);
  // A long name may begin with a piece that can give way.
  const named = pieces.findIndex(([, role]) => role === "callee");
  const called = named < 0 ? "" : (pieces[named - 1]?.[1] === "detail" ? pieces[named - 1][0] : "") + pieces[named][0];
  const callee = tracks.findIndex((t) => t.program === track().program && t.sigil + t.name === called);
  const firstRowOf = (variable) => listing.rows.findIndex((_, i) => variablesIn(piecesOf(listing, i)).includes(variable));
  const definition = variablesIn(pieces).map(firstRowOf).find((first) => first !== row) ?? -1;
  if (!target && (callee < 0 || !row) && definition < 0) return say("This row has no target, callee or operand.");
  history.pushState(null, "", location.href);
  if (target) reveal(null, target[1]);
  else if (callee >= 0) openTrack(callee);
  else reveal(null, definition);
}

function openFirstPlace() {
  const counted = tracks.findIndex((t) => t.steps.some((s) => s.counts));
  openTrack(counted >= 0 ? counted : Math.max(0, tracks.findIndex((t) => t.steps.some((s) => s.changed))));
  if (tracks.some((t) => t.steps.some((s) => s.faults?.some((found) => !found.hint)))) {
    at.cursor = -1;
    nextFault();
  }
  history.replaceState(null, "", location.pathname);
}

function openLink() {
  const isAsked = location.hash.length > 1;
  const link = new URLSearchParams((isAsked ? location.hash : $("stepper").dataset.start).slice(1));
  const name = link.get("fn");
  const index = tracks[link.get("n")]?.name === name ? Number(link.get("n")) : tracks.findIndex((t) => t.name === name);
  say("");
  if (name === null) return openFirstPlace();
  if (index < 0) {
    openFirstPlace();
    say(`This report has no function ${tracks[0].sigil}${visible(name)}.`);
  } else {
    const stepIndex = tracks[index].steps.findLastIndex((s) => s.phase === link.get("pass"));
    const row = Number(link.get("line") ?? 1) - 1;
    const faultIndex = tracks[index].steps[stepIndex]?.faults?.findIndex((found) => found.row === row) ?? 0;
    openTrack(index, stepIndex < 0 ? undefined : stepIndex, Math.max(0, faultIndex));
    if (link.has("removed")) reveal(Number(link.get("removed")) - 1, null);
    else if (row > 0 || fault()?.row === 0) reveal(null, row);
    if (stepIndex < 0 && link.has("pass")) say(`${tracks[index].sigil}${visible(name)} has no checkpoint ${visible(link.get("pass"))}.`);
  }
  if (isAsked) bringIntoView();
  else history.replaceState(null, "", location.pathname);
}

// On a narrow screen the stepper is taller than the window, and its tools and its IR come first.
function bringIntoView() {
  $("stepper").scrollIntoView({ block: $("stepper").offsetHeight > innerHeight ? "start" : "nearest" });
}

function rearrange(change) {
  return () => {
    change();
    redraw();
  };
}

function clearSelection() {
  $("search").value = "";
  follow(null);
}

const worthSeeing = (s, i) => s.changed || !i || i === track().steps.length - 1;
const pageRows = () => Math.floor($("code").clientHeight / ROW_PX);
const KEYS = [
  ["l ArrowRight", "Next pass", () => stepOn(1, worthSeeing)],
  ["h ArrowLeft", "Previous pass", () => stepOn(-1, worthSeeing)],
  ["j ArrowDown", "Down", () => moveTo(at.cursor + 1)],
  ["k ArrowUp", "Up", () => moveTo(at.cursor - 1)],
  ["PageDown", "A page down", () => moveTo(at.cursor + pageRows())],
  ["PageUp", "A page up", () => moveTo(at.cursor - pageRows())],
  ["g", "First row", () => moveTo(0)],
  ["G", "Last row", () => moveTo(rows.length)],
  ["]", "Next function", () => openTrack(Math.min(at.track + 1, tracks.length - 1))],
  ["[", "Previous function", () => openTrack(Math.max(at.track - 1, 0))],
  ["}", "Next pass that touches the value", () => stepOn(1, touches)],
  ["{", "Previous pass that does", () => stepOn(-1, touches)],
  ["n", "Next change or match", () => nextChange(1)],
  ["N", "Previous change or match", () => nextChange(-1)],
  ["f", "Next fault or, with none, next copy", nextFault],
  ["w", "Walk its path", walkWitness],
  ["d", "Jump target, callee or definition", goToDefinition],
  ["Enter", "Follow each of the row's values", followNext],
  ["Escape", "Clear the value and the search", clearSelection],
  ["/", "Search the IR", () => $("search").focus()],
  ["F", "Filter functions", () => $("filter").focus()],
  ["v", "Side by side or unified", rearrange(() => { layout.preferred = !layout.unified; })],
  ["X", "Show types in full, or let them give way", rearrange(() => { layout.elides = !layout.elides; })],
  ["L", "Hide or show the lists", rearrange(() => $("stepper").classList.toggle("unlisted"))],
  ["M", "Give the IR the whole width", rearrange(() => $("stepper").classList.toggle("zoomed"))],
  ["+ =", "Larger graph", () => zoomGraph(1.25)],
  ["-", "Smaller graph", () => zoomGraph(0.8)],
  ["?", "List the keys", () => { $("keys").hidden = !$("keys").hidden; }],
];
const actionFor = (key) => KEYS.find(([names]) => names.split(" ").includes(key))?.[2];

function onKeyInField(event) {
  if (event.key !== "Enter" && event.key !== "Escape") return;
  if (event.key === "Enter" && event.target === $("search") && event.target.value) nextMatch(1, 0);
  $("code").focus();
}

document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input")) return onKeyInField(event);
  if (event.key === "T") return switchTheme();
  // Outside the IR, the keys that scroll or follow a link stay the browser's.
  const isBrowsers = event.key.length > 1 && event.target !== $("code");
  if (!tracks.length || !actionFor(event.key) || isBrowsers) return;
  event.preventDefault();
  say("");
  $("code").focus({ preventScroll: true });
  actionFor(event.key)();
  bringIntoView();
};

function onClickInCode({ target }) {
  const row = target.closest(".row");
  const { value } = target.dataset;
  if (!getSelection().isCollapsed) return;
  if (row) moveTo(Number(row.dataset.row));
  if (value !== undefined) follow(Number(value) === at.value ? null : Number(value));
}

// A selection stays in the column where it began.
function onPressInCode({ target }) {
  const side = target.closest(".row > div");
  $("code").classList.toggle("from-old", Boolean(side?.nextSibling));
  $("code").classList.toggle("from-new", Boolean(side?.previousSibling));
}

if (tracks.length) {
  $("stepper").hidden = false;
  $("keys").append(...KEYS.flatMap(([names, help]) => [make("dt", "accent", names.split(" ")[0]), make("dd", "", help)]));
  $("filter").oninput = drawLists;
  $("code").onclick = onClickInCode;
  $("code").onmousedown = onPressInCode;
  for (const button of document.querySelectorAll("[data-key]")) {
    button.title = `Key: ${button.dataset.key}`;
    button.onclick = () => {
      say("");
      actionFor(button.dataset.key)();
      if ($("tools").contains(button)) bringIntoView();
    };
  }
  window.onhashchange = openLink;
  for (const link of document.querySelectorAll("main a")) link.onclick = () => link.hash === location.hash ? openLink() : undefined;
  openLink();
  new ResizeObserver(() => columnsNow() !== layout.columns && requestAnimationFrame(redraw)).observe($("code"));
}
