// A table that sorts by any column. A column has a `title`, a `value` to sort by, perhaps a `cell` that shows it
// otherwise, and `isNumber` if it is one. A click on a row follows its first link.

const ROWS_AT_FIRST = 200;

// `order` is the number of the column to sort by, from 1, and negative for the largest first. 0 keeps the rows' order.
function table(columns, rows, whenEmpty, {order = 0, isChosen = () => false} = {}) {
  if (rows.length === 0) return note(whenEmpty);
  const body = element('tbody');
  let limit = Math.max(ROWS_AT_FIRST, rows.findIndex(isChosen) + 1);
  const more = button(`Show all ${counted(rows.length, 'row')}`, () => {
    limit = Infinity;
    fill();
  });
  const headings = columns.map(({title, isNumber}, index) => element('th', isNumber ? 'number' : '', button(title, () => {
    order = Math.abs(order) === index + 1 ? -order : isNumber ? -index - 1 : index + 1;
    address.note({sort: order});
    fill();
  })));

  function rowFor(row) {
    const node = element('tr', isChosen(row) ? 'chosen' : '',
                         ...columns.map(({value, cell, isNumber}) => element('td', isNumber ? 'number' : '', (cell ?? value)(row))));
    const first = node.querySelector('a');
    node.classList.toggle('linked', first !== null);
    node.onclick = ({target}) => {
      if (!target.closest('a') && getSelection().isCollapsed) first?.click();
    };
    return node;
  }

  function fill() {
    const value = columns[Math.abs(order) - 1]?.value ?? (() => 0);
    const sorted = rows.map((row) => [value(row), row]).sort(([a], [b]) => Math.sign(order) * (a < b ? -1 : a > b ? 1 : 0));
    body.replaceChildren();
    for (const [, row] of sorted.slice(0, limit)) body.append(rowFor(row));
    headings.forEach((heading, index) => (heading.ariaSort = Math.abs(order) !== index + 1 ? null : order > 0 ? 'ascending' : 'descending'));
    more.hidden = rows.length <= limit;
  }

  order = address.number('sort') ?? order;
  fill();
  return element('div', '', element('table', '', element('thead', '', element('tr', '', ...headings)), body), more);
}

const numberColumn = (title, value, format = (it) => it.toLocaleString('en')) => ({title, value, cell: (row) => format(value(row)), isNumber: true});

