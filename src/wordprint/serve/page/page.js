// Texts and labels reach the page only as text nodes. The token stays in its field, and is never stored.

const FAINTEST = 0.08; // A share of the strongest word's weight.
const LEAST_TRUST = 0.5; // Below this, most of the probability is spread equally over the labels.
const CLOSE = 0.8; // A rival with this share of the answer's probability is about as likely.
const byId = (id) => document.getElementById(id);
let pending = null;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

const signed = (weight) => `${weight < 0 ? "−" : "+"}${Math.abs(weight).toFixed(2)}`;
const percent = (chance) =>
  chance > 0.999 ? "over 99.9%" : chance < 0.001 ? "under 0.1%" : `${(100 * chance).toFixed(1)}%`;

function marked(text, words) {
  const points = Array.from(text); // The server counts code points, and JavaScript counts UTF-16 units.
  const strongest = words.reduce((most, word) => Math.max(most, Math.abs(word.weight)), 0.001);
  const parts = document.createDocumentFragment();
  let done = 0;
  for (const { start, end, weight } of words) {
    const strength = Math.abs(weight) / strongest;
    if (strength < FAINTEST || start < done) continue;
    const mark = element("mark", points.slice(start, end).join(""));
    mark.className = weight > 0 ? "for" : "against";
    mark.title = signed(weight);
    mark.style.setProperty("--strength", strength.toFixed(2));
    parts.append(points.slice(done, start).join(""), mark);
    done = end;
  }
  parts.append(points.slice(done).join(""));
  return parts;
}

function say(parts, unsure) {
  byId("answer").replaceChildren(...parts);
  byId("answer").classList.toggle("unsure", unsure);
}

function clear(...message) {
  say(message, true);
  byId("notes").textContent = "";
  byId("result").hidden = true;
}

function showAnswer(text, result) {
  const chances = new Map([[result.label, result.probability], ...Object.entries(result.rivals)]);
  const named = (label) => [element("bdi", label), chances.has(label) ? ` ${percent(chances.get(label))}` : ""];
  const given = result.predicted.flatMap((label, place) => [place ? ", " : "", ...named(label)]);
  const answer = given.length ? given : ["no label"];
  const likeliest = [...chances.keys()].sort((one, other) => chances.get(other) - chances.get(one));
  const rival = likeliest.find((label) => !result.predicted.includes(label));
  if (result.trust < LEAST_TRUST || !result.words.length) {
    say(["The model cannot tell. Its guess is ", ...answer, "."], true);
  } else if (given.length && chances.get(rival) >= CLOSE * result.probability) {
    say(["The model is unsure. It gives ", ...answer, ", but ", ...named(rival), " is about as likely."], true);
  } else {
    say(given.length ? given : ["No label"], false);
  }
  const buttons = [...new Set([...result.predicted, ...likeliest])].map((label) => {
    const button = element("button", ...named(label));
    button.value = label;
    button.addEventListener("click", () => explain(text, label));
    return button;
  });
  byId("labels").replaceChildren(...buttons);
}

function showWords(text, result) {
  for (const button of byId("labels").children) button.ariaPressed = button.value === result.label;
  byId("marked").replaceChildren(marked(text, result.words));
  byId("explained").textContent = result.label;
  byId("notes").textContent = result.notes.join(" ");
  const row = (term) => element("tr", element("td", element("bdi", term.text)), element("td", signed(term.weight)));
  for (const side of ["for", "against"]) byId(side).replaceChildren(...result.strongest[side].map(row));
}

async function ask(question, signal) {
  const token = byId("token").value.trim();
  // A header can hold only ASCII, and any other token is wrong anyway.
  const access = /^[!-~]+$/.test(token) ? { Authorization: `Bearer ${token}` } : {};
  const headers = { "Content-Type": "application/json", ...access };
  const response = await fetch("explain", { method: "POST", headers, body: JSON.stringify(question), signal }).catch(() => {
    throw new Error("The server did not answer. Is it still running?");
  });
  if (response.status === 401) {
    byId("access").hidden = false;
    byId("token").focus();
    throw new Error(token ? "That token is wrong." : "This server needs its token.");
  }
  const result = await response.json().catch(() => ({ error: `The server answered with status ${response.status}.` }));
  if (result.error) throw new Error(result.error);
  return result;
}

async function explain(text, label) {
  pending?.abort(); // An older answer must not arrive after a newer one.
  const { signal } = (pending = new AbortController());
  byId("error").textContent = "";
  byId("result").ariaBusy = true;
  if (label === undefined) clear("Working…");
  try {
    const result = await ask({ text, label }, signal);
    if (label === undefined) showAnswer(text, result);
    showWords(text, result);
    byId("result").hidden = false;
  } catch (error) {
    if (signal.aborted) return;
    byId("error").textContent = error.message;
    clear();
  }
  byId("result").ariaBusy = false;
}

byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  explain(byId("text").value);
});
byId("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("form").requestSubmit();
});
