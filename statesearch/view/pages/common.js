// What every page needs: the data that packing.py wrote, elements, the theme and the keyboard.
// `nodes` holds a column an attribute. Users' text only ever becomes a text node.

const data = JSON.parse(document.getElementById("data").textContent);
const nodes = data.columns;
for (const [key, column] of Object.entries(data.worded)) {
  nodes[key] = column.map((text) => (text === null ? null : data.texts[text]));
}

const byId = (id) => document.getElementById(id);
const thousands = (number) => number.toLocaleString("en-US");
const plural = (number, noun) => `${thousands(number)} ${noun}${number === 1 ? "" : "s"}`;

function element(tag, ...content) {
  const made = document.createElement(tag);
  made.append(...content);
  return made;
}

// A sandboxed frame, as in a notebook, has no storage.
function stored(key, text) {
  try {
    if (text) localStorage.setItem(key, text);
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

const keptTheme = (theme) => stored("statesearch-theme", theme);

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  document.dispatchEvent(new Event("theme"));
}

function switchTheme() {
  const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  keptTheme(theme);
  setTheme(theme);
}

const systemDark = matchMedia("(prefers-color-scheme: dark)");
const usualTheme = () => setTheme(keptTheme() ?? (systemDark.matches ? "dark" : "light"));
systemDark.addEventListener("change", usualTheme);
usualTheme();

// Each command is the id of its button if it has one, its keys, and what it does. `special` may claim a key first.
// A click hands the focus to `home`, so that Enter and Space do not press the same button again.
function listen(commands, home, special) {
  for (const [id, , command] of commands) if (id) byId(id).addEventListener("click", () => command());
  document.addEventListener("click", ({ target, detail }) => {
    if (detail && target.closest("button, summary")) home.focus({ preventScroll: true });
  });
  document.addEventListener("keydown", (event) => {
    // By its place, a letter is also found under a Korean or Russian layout.
    const foreign = /^Key/.test(event.code) && !/^[ -~]$/.test(event.key);
    const key = (foreign ? event.code.slice(3) : event.key).toLowerCase();
    const { target } = event;
    const pressing = target.matches("button, summary") && (key === " " || key === "enter");
    const sliding = target.matches("[type=range]") && key.length > 1 && key !== "enter";
    const typing = target.matches("input:not([type=range]), select");
    if (event.ctrlKey || event.metaKey || event.altKey || pressing || sliding || typing) return;
    const command = special(key, event) ?? commands.find(([, keys]) => keys.includes(key))?.[2];
    if (command) {
      event.preventDefault();
      command();
    }
  });
}
