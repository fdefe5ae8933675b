// Where the time goes: the CPU samples as a flame graph, as a call tree, and by method.

const FRAME_KINDS = ['interpreted', 'compiled', 'inlined', 'native'];
const FLAME_HEIGHT = 18;
const NARROWEST_FLAME = 0.002;

// How many of the node's samples have found it as each kind of frame.
const kindsOf = ({total, interpreted = 0, compiled = 0, inlined = 0}) => [interpreted, compiled, inlined, total - interpreted - compiled - inlined];
const mainKindOf = (node) => FRAME_KINDS[kindsOf(node).indexOf(Math.max(...kindsOf(node)))];
const hottestFirst = (nodes) => nodes.toSorted((a, b) => b.total - a.total);
const keyOfKinds = () => FRAME_KINDS.map((kind) => element('span', 'key', dot(kind), kind === 'native' ? 'VM or native' : kind));

function describeStack(node) {
  const kinds = kindsOf(node).map((count, index) => count && `${percent(count, node.total)} ${FRAME_KINDS[index]}`).filter(Boolean);
  return `${node.frame.title}: ${percent(node.total, totalSamples)} of all, ${counted(node.total, 'sample')}` +
         (node.frame instanceof Method ? `; ${kinds.join(', ')}` : '');
}

// Callers are above their callees. The frame in focus has the whole width, and only its nearest callers are drawn.
function flameGraph() {
  const focus = stacks[address.number('focus')] ?? stacks[0];
  const flames = Object.assign(element('div'), {id: 'flames'});
  let rowCount = 0;
  const add = (node, row, left, width) => {
    const flame = titled(describeStack(node), link(() => address.changed({focus: node.id}), width > 0.02 ? node.frame.brief : ''));
    Object.assign(flame, {frame: node.frame, ariaLabel: node.frame.brief});
    Object.assign(flame.style, {top: `${row * FLAME_HEIGHT}px`, left: `${100 * left}%`, width: `${100 * width}%`,
                                background: `var(--${node.parent ? mainKindOf(node) : 'line'})`});
    rowCount = Math.max(rowCount, row + 1);
    return flames.appendChild(flame);
  };
  const callers = [];
  for (let node = focus.parent; node; node = node.parent) if (callers.length < 3 || !node.parent) callers.unshift(node);
  callers.forEach((node, row) => add(node, row, 0, 1).classList.add('outer'));
  for (const pending = [[focus, callers.length, 0]]; pending.length > 0;) {
    let [node, row, left] = pending.pop();
    add(node, row, left, node.total / focus.total).dataset.node = node.id;
    const children = [];
    for (const child of hottestFirst(node.children.filter(({total}) => total / focus.total >= NARROWEST_FLAME))) {
      children.unshift([child, row + 1, left]);
      left += child.total / focus.total;
    }
    pending.push(...children);
  }
  flames.style.height = `${rowCount * FLAME_HEIGHT}px`;

  const search = Object.assign(element('input'), {type: 'search', placeholder: 'Highlight', ariaLabel: 'Highlight frames', value: address.get('highlight')});
  const highlight = () => {
    for (const flame of flames.children) flame.classList.toggle('found', search.value !== '' && matches(flame.frame, search.value));
  };
  search.oninput = () => {
    address.note({highlight: search.value});
    highlight();
  };
  highlight();
  const about = focus.parent ? [describeStack(focus), '. '] : ['Click a frame to widen it. '];
  if (focus.frame instanceof Method) about.push(link(() => address.of({view: 'method', method: focus.frame.id}), 'Open its code'));
  return [element('p', '', search, ' ', ...keyOfKinds()), note(...about), flames];
}

// A branch gets its children when it is first opened. A frame that has nearly all of its caller's samples is not indented,
// and opens by itself.
function branchFor(node, isMain) {
  const summary = titled(describeStack(node), element(
      'summary', node.children.length > 0 ? '' : 'leaf', element('b', '', percent(node.total, totalSamples)), dot(mainKindOf(node)),
      methodLink(node.frame), element('small', '', node.self ? ` ${percent(node.self, totalSamples)} in itself` : '')));
  const branch = element('details', isMain ? 'only' : '', summary);
  const fill = () => {
    if (branch.childElementCount > 1) return;
    for (const child of hottestFirst(node.children)) branch.append(branchFor(child, child.total > 0.9 * node.total));
  };
  branch.ontoggle = fill;
  branch.open = isMain || node.total > 0.15 * totalSamples;
  if (branch.open) fill();
  return branch;
}

function callTree() {
  const tree = element('div', '', ...hottestFirst(stacks[0].children).map((node) => branchFor(node, false)));
  return [element('p', '', ...keyOfKinds()), Object.assign(tree, {id: 'tree'})];
}

function hottestMethods() {
  const share = (count) => percent(count, totalSamples);
  return [note('An inlined method has its own samples here. The total includes all that a method calls.'), table([
    {title: 'Method or function', value: (frame) => frame.brief, cell: methodLink},
    numberColumn('In itself', (frame) => frame.self, share),
    numberColumn('Total', (frame) => frame.total, share),
    {title: 'Package', value: (frame) => frame.package ?? ''},
  ], [...methods, ...labels].filter(({total}) => total > 0), 'There are no samples.', {order: -2})];
}

// Whether the frame has each word of a search. A dot, a # and :: all part a class from its member.
function matches(frame, search) {
  const plain = (text) => text.toLowerCase().replace(/::|#/g, '.');
  frame.searched ??= plain(frame.title);
  return plain(search).split(/\s+/).every((word) => frame.searched.includes(word));
}

