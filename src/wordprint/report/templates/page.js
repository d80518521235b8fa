"use strict";

// The matrix is one stop for Tab. Arrow keys move among the cells that have texts, and the chosen cell is opened.
for (const box of document.querySelectorAll(".confusion")) {
  const table = box.querySelector("table");
  const panel = box.querySelector(".opened");
  const buttons = [...table.querySelectorAll("button")];
  const place = (button) => [button.closest("tr").rowIndex, button.parentElement.cellIndex];
  const headings = (button) => [button.closest("tr").cells[0], table.rows[0].cells[place(button)[1]]];
  const isolated = (text) => `\u2068${text}\u2069`;
  let chosen = table.querySelector("[data-first]");

  const describe = (button) => {
    const [label, answer] = headings(button).map((heading) => isolated(heading.title));
    const texts = `${button.textContent} ${button.textContent === "1" ? "text" : "texts"}`;
    const outcome = button.classList.contains("hit") ? "answered rightly" : `taken for ${answer}`;
    return `${label}, ${outcome}: ${texts}, ${button.dataset.share} of this label`;
  };

  const open = (button) => {
    for (const [cell, on] of [[chosen, false], [button, true]]) {
      cell.tabIndex = on ? 0 : -1;
      if (on) cell.setAttribute("aria-current", "true");
      else cell.removeAttribute("aria-current");
      for (const heading of headings(cell)) heading.classList.toggle("current", on);
    }
    chosen = button;
    const examples = button.nextElementSibling;
    panel.querySelector("h3").textContent = describe(button);
    panel.querySelector("ul").replaceChildren(examples ? examples.content.cloneNode(true) : "");
    panel.hidden = false;
  };

  // Up and down go to the nearest full cell of the next row that has one, so that every cell can be reached.
  const neighbour = (key) => {
    const [row, column] = place(chosen);
    const inRow = (number) => [...table.rows[number].querySelectorAll("button")];
    if (key === "ArrowLeft" || key === "ArrowRight") {
      return inRow(row)[inRow(row).indexOf(chosen) + (key === "ArrowLeft" ? -1 : 1)];
    }
    if (key === "Home" || key === "End") return inRow(row).at(key === "Home" ? 0 : -1);
    const step = key === "ArrowUp" ? -1 : 1;
    const distance = (button) => Math.abs(place(button)[1] - column);
    for (let next = row + step; table.rows[next]; next += step) {
      if (inRow(next).length) return inRow(next).sort((one, other) => distance(one) - distance(other))[0];
    }
  };

  for (const button of buttons) {
    button.tabIndex = button === chosen ? 0 : -1;
    button.title = describe(button);
    button.setAttribute("aria-label", button.title);
    button.addEventListener("click", () => open(button));
  }
  table.addEventListener("keydown", (event) => {
    if (!/^(Arrow|Home|End)/.test(event.key) || event.altKey || event.metaKey) return;
    event.preventDefault();
    open(neighbour(event.key) ?? chosen);
    chosen.focus({ preventScroll: true });
    chosen.scrollIntoView({ block: "nearest", inline: "nearest" });
  });

  // A link to a cell opens it, whether it is followed on the page or the page is loaded with it.
  const follow = (hash) => {
    const button = buttons.find((each) => `#${each.id}` === hash);
    if (!button) return;
    open(button);
    button.focus({ preventScroll: true });
    button.scrollIntoView({ block: "center", inline: "nearest" });
  };
  addEventListener("hashchange", () => follow(location.hash));
  addEventListener("load", () => follow(location.hash));
  // Following the same link twice changes no address.
  addEventListener("click", (event) => {
    if (event.target.closest("a")?.hash !== location.hash || !location.hash.startsWith("#cell-")) return;
    event.preventDefault();
    follow(location.hash);
  });

  if (box.classList.contains("few")) {
    if (chosen) open(chosen);
  } else {
    const shut = () => {
      panel.hidden = true;
      chosen.focus({ preventScroll: true });
    };
    panel.querySelector(".shut").addEventListener("click", shut);
    box.addEventListener("keydown", (event) => event.key === "Escape" && shut());
  }
}

// The finder leads to the card of the label that was typed or, failing that, of the shortest that contains it.
const finder = document.getElementById("find-label");
if (finder) {
  const cards = [...document.querySelectorAll(".label-card")].map((card) => [card.firstChild.textContent, card.id]);
  const folded = (name) => name.toLowerCase().replace(/[\s_-]+/g, " ").trim();
  finder.list.append(...cards.map(([name]) => name).sort().map((name) => new Option(name)));
  cards.sort(([one], [other]) => one.length - other.length);
  const find = () => {
    const typed = folded(finder.value);
    if (!typed) return;
    const found = cards.find(([name]) => name === finder.value) ?? cards.find(([name]) => folded(name).includes(typed));
    finder.nextElementSibling.textContent = found ? "" : "No label has that in its name.";
    location.hash = found ? found[1] : "labels";
    finder.focus({ preventScroll: true });
  };
  finder.addEventListener("keydown", (event) => event.key === "Enter" && find());
  // Choosing from the list replaces the text, where typing inserts it.
  finder.addEventListener("input", (event) => (event.inputType ?? "insertReplacementText") === "insertReplacementText" && find());
}

// A figure is saved with the styles that the page gives it, and a chart with its key, so that the file stands alone.
const PAINT = ["fill", "stroke", "stroke-width", "stroke-dasharray", "opacity", "font-size", "font-weight", "font-family"];
const PNG_SCALE = 3, PNG_MOST_PIXELS = 16e6, KEY_LINE = 16;

const standalone = (svg) => {
  const copy = svg.cloneNode(true);
  const add = (name, attributes) => {
    const element = document.createElementNS(svg.namespaceURI, name);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    return copy.appendChild(element);
  };
  let { width, height } = svg.viewBox.baseVal;
  const chart = svg.closest(".chart");
  if (chart) {
    const copies = copy.querySelectorAll("*");
    svg.querySelectorAll("*").forEach((element, number) => {
      const style = getComputedStyle(element);
      for (const name of PAINT) copies[number].setAttribute(name, style.getPropertyValue(name));
    });
    for (const entry of chart.querySelectorAll(".key > span")) {
      const { borderTopColor: stroke, borderTopStyle: dashes } = getComputedStyle(entry.firstElementChild);
      height += KEY_LINE;
      add("path", { d: `M0 ${height - 8}h20`, stroke, "stroke-width": 2, "stroke-dasharray": { dashed: "6 3", dotted: "2 3" }[dashes] ?? "none" });
      add("text", { x: 26, y: height - 4, "font-size": 11.5, "font-family": "sans-serif" }).textContent = entry.textContent;
    }
  }
  // The margin holds the labels that a chart lets hang over its edge.
  const box = { x: -12, y: -12, width: width + 24, height: height + 24 };
  copy.prepend(add("rect", { ...box, fill: "#fff" }));
  copy.setAttribute("viewBox", Object.values(box).join(" "));
  for (const name of ["width", "height"]) copy.setAttribute(name, `${box[name]}pt`);
  return [new XMLSerializer().serializeToString(copy), box];
};

const asPng = async (source, { width, height }) => {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(source)}`;
  await image.decode();
  const scale = Math.min(PNG_SCALE, Math.sqrt(PNG_MOST_PIXELS / width / height), 32000 / height);
  const canvas = Object.assign(document.createElement("canvas"), { width: width * scale, height: height * scale });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
};

for (const svg of document.querySelectorAll(".picture > svg, .chart > svg")) {
  const box = svg.parentElement;
  const title = svg.closest("[aria-label]").getAttribute("aria-label");
  const tools = Object.assign(document.createElement("div"), { className: "figure-tools" });
  const button = (text, act) => {
    const made = Object.assign(document.createElement("button"), { type: "button", textContent: text, title });
    made.addEventListener("click", act);
    return tools.appendChild(made);
  };
  for (const kind of ["svg", "png"]) {
    button(`Save as ${kind.toUpperCase()}`, async () => {
      const [source, size] = standalone(svg);
      const file = kind === "png" ? await asPng(source, size) : new Blob([source], { type: "image/svg+xml" });
      const download = `${title.split(":")[0].toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-")}.${kind}`;
      Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download }).click();
    });
  }
  if (box.matches(".picture")) {
    const fit = button("Show it whole", () => {
      fit.textContent = box.classList.toggle("fitted") ? "Show it at full size" : "Show it whole";
    });
    new ResizeObserver(() => (fit.hidden = svg.width.baseVal.value <= box.clientWidth && !box.matches(".fitted"))).observe(box);
    box.before(tools);
    // A narrow screen starts on the middle of a plane, where the points are.
    if (box.closest("#plane")) box.scrollLeft = (box.scrollWidth - box.clientWidth) / 2;
  } else {
    box.append(tools);
  }
}

// Paper cannot be unfolded.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details:not([open])")];
  for (const details of unfolded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of unfolded) details.open = false;
});
