// Texts and labels are only ever set as text, never as markup.
const $ = (id) => document.getElementById(id);
const KEYS = 9; // The labels that get a number key.
const FULL_MATCH = 5; // The worst closeness at which a label has every word that was typed.
const HABIT = 400; // An Enter that follows a number key within this many milliseconds was meant for the same text.
const LONG_TEXT = 400; // From this many characters, a text is set smaller.
const WHY = {
  random: "Drawn at random, to measure the model",
  uncertain: "The model is unsure of this one",
  coverage: "Unlike the texts labelled so far",
  review: "The audit doubts this label",
};

sessionStorage.tab ??= crypto.getRandomValues(new Uint32Array(2)).join("-");
let state = null; // The server's last word.
let options = []; // The list as it is shown. An option has a name and a description, and may have a key or be new.
let active = -1; // The option that Enter takes.
let ticked = new Set();
let waiting = false;
let numberPressed = -Infinity;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

async function post(path, fields = {}) {
  const headers = { "Content-Type": "application/json" };
  if (sessionStorage.token) headers.Authorization = `Bearer ${sessionStorage.token}`;
  const body = JSON.stringify({ ...fields, tab: sessionStorage.tab });
  const response = await fetch(path, { method: "POST", headers, body }).catch(() => {
    throw new Error("wordprint is not running, so that was not saved. Run the same command again, and carry on here.");
  });
  $("access").hidden = response.status !== 401;
  if (response.status === 401) {
    delete sessionStorage.token;
    $("token").focus();
    throw new Error("Give the token that the command was started with.");
  }
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

// A key that is pressed before the next text shows is dropped: it would label a text that nobody has read.
async function act(path, fields) {
  if (waiting) return;
  waiting = true;
  try {
    state = await post(path, fields);
    $("error").textContent = "";
    showRow();
    showProgress();
  } catch (error) {
    $("error").textContent = error.message;
  } finally {
    waiting = false;
  }
}

function answer(labels) {
  if (state.row) act("answer", { ...state.row, text: undefined, labels });
}

function undo() {
  if (state.last) act("undo");
}

function focusSearch() {
  if (!matchMedia("(pointer: coarse)").matches) $("search").focus(); // A phone's keyboard would cover the text.
}

function showRow() {
  const { row, last } = state;
  document.title = `${state.data} · wordprint`;
  $("data").textContent = state.data;
  $("work").hidden = $("skip").hidden = !row;
  $("save").hidden = !row || !state.multi_label;
  $("actions").hidden = false;
  $("undo").disabled = !last;
  $("last").replaceChildren();
  if (last) {
    const given = last.labels ? last.labels.join(", ") || "None of the labels" : "Skipped";
    $("last").append(element("b", "", element("bdi", "", given)), ": ", element("bdi", "", last.text));
  }
  $("why").textContent = row ? WHY[row.chosen] : "";
  $("done").textContent = row ? "" : `Nothing is left to ${state.review ? "review" : "label"}. Press Ctrl-C in the terminal.`;
  if (!row) return;
  $("text").replaceChildren(row.text);
  if (row.more) $("text").append(element("p", "quiet", `${row.more.toLocaleString("en")} more characters are not shown.`));
  $("text").classList.toggle("long", row.text.length > LONG_TEXT);
  $("text").scrollTop = 0;
  $("labels").setAttribute("aria-multiselectable", state.multi_label);
  ticked = new Set(state.multi_label ? (row.current ?? row.suggested) : []);
  $("search").value = "";
  listOptions();
  focusSearch();
}

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const words = (text) => folded(text).split(/[^\p{L}\p{N}]+/u).filter(Boolean);

// Lower is better: the very name, words that begin as typed, any part of the name, the description, and last a label
// that has only some of the words.
function closeness(label, query) {
  const [name, parts, typed] = [folded(label.name), words(label.name), words(query)];
  if (label.name.toLowerCase() === query.toLowerCase()) return 0;
  if (!typed.length) return name.includes(folded(query)) ? 1 : Infinity;
  if (parts.join(" ") === typed.join(" ")) return 1;
  if (typed.every((word) => parts.some((part) => part.startsWith(word)))) return parts[0].startsWith(typed[0]) ? 2 : 3;
  if (typed.every((word) => name.includes(word))) return 4;
  const missing = typed.filter((word) => !`${name} ${folded(label.description)}`.includes(word)).length;
  return missing < typed.length ? FULL_MATCH + missing : Infinity;
}

const withKeys = (labels, count) => labels.map((label, at) => ({ ...label, key: at < count ? String(at + 1) : null }));

// While every label can have a key, each keeps its own, and a label such as 0 has itself. With more labels than keys,
// the keys go to the likeliest.
function keyedLabels() {
  const labels = [...state.labels];
  for (const name of ticked) if (!labels.some((label) => label.name === name)) labels.push({ name, description: "" });
  if (labels.every(({ name }) => /^\d$/.test(name))) return labels.map((label) => ({ ...label, key: label.name }));
  if (labels.length <= KEYS) return withKeys(labels, KEYS);
  const likeliest = state.row.likeliest.flatMap((name) => labels.filter((label) => label.name === name));
  return withKeys([...new Set([...likeliest, ...labels])], Math.min(likeliest.length, KEYS));
}

function search(query) {
  const ranked = keyedLabels().map((label) => ({ ...label, rank: closeness(label, query) }));
  const found = ranked.filter(({ rank }) => rank < Infinity).sort((a, b) => a.rank - b.rank);
  // A digit picks a match, unless it could be part of what is being searched for.
  const matches = found.filter(({ rank }) => rank <= FULL_MATCH);
  const keys = matches.some(({ name }) => /\d/.test(name)) ? 0 : Math.min(matches.length, KEYS);
  return [...withKeys(found, keys), ...(found[0]?.rank === 0 ? [] : [{ name: query, description: "", isNew: true }])];
}

function listOptions() {
  const query = $("search").value.trim();
  options = query ? search(query) : keyedLabels();
  // A slip of the finger must not make a label, so Enter alone takes only a full match.
  if (query) active = options[0].rank <= FULL_MATCH ? 0 : -1;
  else active = state.multi_label ? -1 : options.findIndex(({ name }) => name === (state.row.current ?? state.row.suggested)[0]);
  $("search").placeholder = options[0].key ? "Press a number, or type a label" : "Type to search or add a label";
  $("labels").replaceChildren(...options.map(optionElement));
  $("labels").classList.toggle("compact", !query && options.every(({ description }) => !description));
  $("labels").scrollTop = 0;
  markOptions();
}

// A name such as card_not_working may break after an underscore.
const nameElement = (name) => element("bdi", "", ...name.split(/(?<=_)/).flatMap((part) => [part, element("wbr")]));

function optionElement(option, at) {
  const { row } = state;
  const tags = [row.current?.includes(option.name) && "current", row.suggested.includes(option.name) && "suggested"];
  const made = element(
    "div",
    option.key ? "keyed" : "",
    element("kbd", "", option.key ?? ""),
    element("span", "", element("b", "", nameElement(option.name)), " ", element("bdi", "quiet", option.description)),
    element("span", "tag", option.isNew ? "new label: Shift+Enter" : tags.filter(Boolean).join(", ")),
  );
  made.id = `option-${at}`;
  made.role = "option";
  made.onclick = () => take(option);
  return made;
}

function markOptions() {
  options.forEach((option, at) => {
    $(`option-${at}`).classList.toggle("active", at === active);
    $(`option-${at}`).ariaSelected = state.multi_label ? ticked.has(option.name) : at === active;
  });
  $("ticked").textContent = ticked.size ? `Save ${[...ticked].join(", ")}` : "None of the labels";
  $("search").removeAttribute("aria-activedescendant");
  if (active < 0) return;
  $("search").setAttribute("aria-activedescendant", `option-${active}`);
  $(`option-${active}`).scrollIntoView({ block: "nearest" });
}

function take(option) {
  if (!option) return;
  if (!state.multi_label) return answer([option.name]);
  if (!ticked.delete(option.name)) ticked.add(option.name);
  active = -1;
  if ($("search").value) clearSearch();
  else markOptions();
  focusSearch();
}

function clearSearch() {
  $("search").value = "";
  listOptions();
}

const percent = (share) => `${Math.round(100 * share)}%`;
const number = (count) => count.toLocaleString("en");

function estimateLine({ review, estimate, needed, multi_label }) {
  if (review) return `${number(review.reviewed)} reviewed and ${number(review.changed)} changed in this run. ${number(review.left)} more are in doubt.`;
  if (!estimate) return needed ? `No estimate yet. It takes about ${number(needed)} more answers.` : "No estimate yet.";
  const [low, high] = estimate.interval.map(percent);
  return `${multi_label ? "Micro-F1" : "Accuracy"} about ${percent(estimate.score)} (95% interval ${low} to ${high}).`;
}

function helpingLine({ review, helping }) {
  if (helping === null) return review ? "" : "It is too early to tell whether more answers help.";
  if (review) return helping ? "Reviewing is still finding mistakes." : "The latest answers changed nothing, so you could stop.";
  return helping ? "More answers are still helping." : "More answers have stopped helping much.";
}

function showProgress() {
  $("progress").hidden = false;
  $("file").textContent = state.file;
  $("labelled").textContent = `${number(state.labelled)} of ${number(state.rows)} labelled`;
  $("estimate").textContent = estimateLine(state);
  $("helping").textContent = helpingLine(state);
  $("model").textContent = state.fault
    ? `The model could not learn: ${state.fault}`
    : state.review ? "" : state.learning ? "The model is learning. Carry on." : "The model learns every few answers.";
  $("counts").replaceChildren(
    ...state.labels.map(({ name, count }) => element("tr", "", element("td", "", nameElement(name)), element("td", "", number(count)))),
  );
}

// What a key does, or nothing if it is left to the browser. Letters always search, so no command is a letter.
function command(event) {
  const { key } = event;
  const typed = $("search").value;
  if (event.ctrlKey || event.metaKey) return key === "z" && !typed && undo;
  if (event.altKey) return null;
  if (key === "ArrowLeft" && !typed) return undo;
  if (!state.row) return null;
  if (key === "ArrowRight" && !typed) return () => answer(null);
  if (key === "Escape") return clearSearch;
  if (key === "Enter" && event.target.tagName !== "BUTTON") {
    if (!typed && !state.multi_label && event.timeStamp - numberPressed < HABIT) return clearSearch;
    if (event.shiftKey) return () => take(options.find(({ isNew }) => isNew) ?? (typed.trim() && options[0]));
    return state.multi_label && active < 0 && !typed ? () => answer([...ticked]) : () => take(options[active]);
  }
  const keyed = typed !== " " && options.find((option) => option.key === key); // After a space, a digit searches.
  if (keyed) numberPressed = event.timeStamp;
  if (keyed) return () => take(keyed);
  // A text that is drawn at random may have no number keys. One pressed out of habit should not spoil the search.
  return !typed && /^\d$/.test(key) && !state.labels.some(({ name }) => name.includes(key)) && clearSearch;
}

function move(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const page = { PageDown: 1, PageUp: -1 }[event.key];
  if (step) {
    active = Math.max(Math.min(active + step, options.length - 1), 0);
    markOptions();
  } else if (page) {
    $("text").scrollBy(0, 0.85 * page * $("text").clientHeight);
  }
  return step || page;
}

document.addEventListener("keydown", (event) => {
  if (!state || event.isComposing || event.target === $("token")) return;
  const run = command(event);
  if (run) {
    event.preventDefault();
    if (!event.repeat && !waiting) run(); // A key that is held down would answer text after text.
  } else if (!state.row || event.ctrlKey || event.metaKey) {
    return;
  } else if (event.target === $("search") || event.target === document.body) {
    if (move(event)) event.preventDefault();
    else if (event.key.length === 1) $("search").focus();
  } else if (/^\S$/u.test(event.key)) {
    $("search").focus();
  }
});

$("search").oninput = listOptions;
$("save").onclick = () => answer([...ticked]);
$("skip").onclick = () => answer(null);
$("undo").onclick = undo;
$("access").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.token = $("token").value.trim();
  act("show");
};

// Only the figures are refreshed. The text and its keys never change under the reader's hands.
setInterval(async () => {
  if (!state || waiting || document.hidden) return;
  const before = state;
  const progress = await post("progress").catch(() => null);
  if (!progress || state !== before) return;
  Object.assign(state, progress);
  showProgress();
}, 2000);

act("show");
