// Small helpers for building the page. The program's names reach the page only as text nodes, never as markup.

const byId = (id) => document.getElementById(id);
const readJson = (id) => JSON.parse(byId(id).textContent);
const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
const duration = (ms) => (ms >= 1000 ? `${(ms / 1000).toFixed(2)} s` : `${ms.toFixed(ms < 10 ? 2 : 0)} ms`);
const percent = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function dot(color) {
  const node = element('span', 'dot');
  node.style.background = `var(--${color})`;
  return node;
}

// A scrolling list that creates elements only for the rows in view, so that it is quick at any length.
class List {
  constructor(id, rowHeight, makeRow) {
    Object.assign(this, {box: byId(id), rowHeight, makeRow, items: []});
    this.spacer = element('div');
    this.window = element('div', 'window');
    this.box.className = 'list';
    this.box.append(this.window, this.spacer);
    this.box.addEventListener('scroll', () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.box);
  }

  show(items) {
    this.items = items;
    this.spacer.style.height = `${items.length * this.rowHeight}px`;
    this.window.replaceChildren();
    this.draw();
  }

  draw() {
    const first = Math.floor(this.box.scrollTop / this.rowHeight);
    const rows = this.items.slice(first, first + Math.ceil(this.box.clientHeight / this.rowHeight) + 1).map(this.makeRow);
    for (const row of rows) {
      row.classList.add('row');
      row.style.height = `${this.rowHeight}px`;
    }
    this.window.style.top = `${first * this.rowHeight}px`;
    this.window.replaceChildren(...rows);
  }

  // Scrolls to the item, unless it is in view.
  reveal(index) {
    const top = index * this.rowHeight - this.box.scrollTop;
    if (index >= 0 && (top < 0 || top > this.box.clientHeight - 2 * this.rowHeight)) {
      this.box.scrollTop += top - this.box.clientHeight / 3;
    }
    this.draw();
  }
}

