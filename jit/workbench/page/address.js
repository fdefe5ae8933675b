// What the page shows is in its address, after the #. So it survives a reload, Back undoes a step, and it can be shared.
// All that leads somewhere is a link, and so works by keyboard.

const address = {
  get(name) { return new URLSearchParams(location.hash.slice(1)).get(name); },
  number(name) { return /^-?[\d.]+$/.test(this.get(name)) ? Number(this.get(name)) : null; },

  // A field that is null is left out. The search and the timeline's range stay from view to view.
  of(fields) {
    const all = Object.entries({search: this.get('search'), range: this.get('range'), ...fields});
    return `#${new URLSearchParams(all.filter(([, value]) => (value ?? '') !== ''))}`;
  },
  changed(fields) { return this.of({...Object.fromEntries(new URLSearchParams(location.hash.slice(1))), ...fields}); },

  // Records a small step that the page has already taken, with no entry in the history.
  note(fields) { history.replaceState(null, '', this.changed(fields)); },
};

// `target` gives the address. It is asked again when the link is used, since small steps change the present one.
function link(target, ...children) {
  const node = element('a', '', ...children);
  const update = () => (node.href = target());
  for (const event of ['pointerdown', 'focus', 'click']) node.addEventListener(event, update);
  update();
  return node;
}

function markedAs(isCurrent, node) {
  if (isCurrent) node.setAttribute('aria-current', 'true');
  return node;
}

// Fills a row of tabs from an object of their titles, and returns the key of the one that the address names.
function showTabs(id, field, titles, target) {
  const present = Object.hasOwn(titles, address.get(field)) ? address.get(field) : Object.keys(titles)[0];
  replaceKeepingFocus(byId(id), Object.entries(titles).map(([key, title]) => markedAs(key === present, link(() => target(key), title))));
  return present;
}

function replaceKeepingFocus(box, children) {
  const index = [...box.children].indexOf(document.activeElement);
  box.replaceChildren(...children);
  children[index]?.focus({preventScroll: true});
}

