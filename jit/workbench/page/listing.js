// A listing of code. All its rows are in the page, so the browser can search and copy them. It lays out only the chunks
// that are in view, so that is quick at any length.

class Listing {
  static ROW_HEIGHT = 17;
  static CHUNK = 200;

  // `cellsOf` gives a row's content, and `choose` hears of a row that is clicked, or reached by the keys.
  constructor(id, cellsOf, choose) {
    Object.assign(this, {box: byId(id), cellsOf, rows: [], nodes: [], cursor: -1});
    Object.assign(this.box, {className: 'listing', tabIndex: 0, role: 'group'});
    const moveTo = (index) => {
      this.putCursor(index);
      choose(this.rows[index]);
    };
    this.box.onclick = ({target}) => {
      const index = this.nodes.indexOf(target.closest('.row'));
      if (index >= 0 && getSelection().isCollapsed) moveTo(index);
    };
    this.box.onkeydown = (event) => {
      const index = indexAfterKey(event.key, this.cursor, this.rows.length);
      if (index === null) return;
      event.preventDefault();
      moveTo(index);
      this.reveal(index);
    };
  }

  show(rows) {
    if (rows === this.rows) return;
    Object.assign(this, {rows, nodes: rows.map((row) => element('div', 'row', ...this.cellsOf(row))), cursor: -1});
    const width = largest(this.nodes, (node) => node.textContent.length) + 1;
    this.box.replaceChildren();
    for (let first = 0; first < rows.length; first += Listing.CHUNK) {
      const chunk = element('div', 'chunk', ...this.nodes.slice(first, first + Listing.CHUNK));
      Object.assign(chunk.style, {height: `${chunk.childElementCount * Listing.ROW_HEIGHT}px`, minWidth: `${width}ch`});
      this.box.append(chunk);
    }
  }

  // Gives each row the class that `classOf` names for it, or none.
  mark(classOf) {
    this.rows.forEach((row, index) => {
      const wanted = `row ${classOf(row)} ${index === this.cursor ? 'cursor' : ''}`.trim();
      if (this.nodes[index].className !== wanted) this.nodes[index].className = wanted;
    });
  }

  putCursor(index) {
    this.nodes[this.cursor]?.classList.remove('cursor');
    this.nodes[(this.cursor = index)].classList.add('cursor');
  }

  // Scrolls to the row, unless it is in view.
  reveal(index) {
    if (index < 0) return;
    this.putCursor(index);
    const top = index * Listing.ROW_HEIGHT - this.box.scrollTop;
    if (top < 0 || top > this.box.clientHeight - 2 * Listing.ROW_HEIGHT) this.box.scrollTop += top - this.box.clientHeight / 3;
  }
}

