// Small helpers for building the page. The program's names reach the page only as text nodes, never as markup.

const byId = (id) => document.getElementById(id);
const readJson = (id) => JSON.parse(byId(id).textContent);
const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
const duration = (ms) => (ms >= 1000 ? `${(ms / 1000).toFixed(2)} s` : `${ms.toFixed(ms < 10 ? 2 : 0)} ms`);
const megabytes = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MB`;
const percent = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);
const largest = (items, valueOf) => items.reduce((most, item) => Math.max(most, valueOf(item)), 0);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const forShell = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

const titled = (title, node) => Object.assign(node, {title});
const button = (text, onclick) => Object.assign(element('button', '', text), {onclick});
const note = (...parts) => element('p', 'note', ...parts);

function dot(color) {
  const node = element('span', 'dot');
  node.style.background = `var(--${color})`;
  return node;
}

// Calls `draw(pen, color, width, height)` whenever the canvas changes its size or the page its colours. Returns a
// function that does so at once.
function keepDrawn(canvas, draw) {
  const redraw = () => {
    const {clientWidth: width, clientHeight: height} = canvas;
    Object.assign(canvas, {width: width * devicePixelRatio, height: height * devicePixelRatio});
    const pen = canvas.getContext('2d');
    pen.scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(document.body);
    if (width > 0) draw(pen, (name) => style.getPropertyValue(`--${name}`), width, height);
  };
  new ResizeObserver(redraw).observe(canvas);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', redraw);
  return redraw;
}

// Where the arrow keys and their like lead from an index. Null for any other key.
function indexAfterKey(key, index, count) {
  const step = {ArrowDown: 1, ArrowUp: -1, PageDown: 15, PageUp: -15, End: count, Home: -count}[key];
  return step === undefined || count === 0 ? null : clamp(index + step, 0, count - 1);
}

