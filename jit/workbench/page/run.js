// Reads the data of the whole run: its methods, compilations and deoptimisations, and the tree of its CPU samples.

const run = readJson('run');
const events = readJson('events');
// A report on a stretch of the run knows the earlier compilations, but lists only the events of that stretch.
const isShown = (event) => event.ms + (event.duration_ms ?? 0) >= run.startMs;
const pauses = events.filter((event) => event.event === 'collection' && isShown(event));
const totalSamples = sum(run.samples.byLevel, Number) + run.samples.compilers + run.samples.runtime;

const PRIMITIVES = {B: 'byte', C: 'char', D: 'double', F: 'float', I: 'int', J: 'long', S: 'short', Z: 'boolean'};
const withoutPackage = (name) => name.slice(name.lastIndexOf('.') + 1);

// A type as the source would write it. `name` is in a descriptor's form, or in that of Class.getName().
function typeName(name) {
  const [, brackets, element] = /^(\[*)(.*)$/s.exec(name);
  return (PRIMITIVES[element] ?? element.replace(/^L(.*);$/s, '$1').replaceAll('/', '.')) + '[]'.repeat(brackets.length);
}
const className = (name) => (name.startsWith('[') ? typeName(name) : name);

class Method {
  constructor([name, descriptor, bytes], id) {
    const split = name.indexOf('::');
    const owner = name.slice(0, split);
    Object.assign(this, {id, name, descriptor, bytes, owner, compilations: [], level: 0, self: 0, total: 0, inOwnCode: 0});
    this.brief = `${withoutPackage(owner).replace(/\/0x\w+$/, '')}.${name.slice(split + 2)}`;
  }

  get package() { return this.owner.slice(0, Math.max(this.owner.lastIndexOf('.'), 0)); }
  get parameters() {
    const types = this.descriptor.slice(1, this.descriptor.lastIndexOf(')')).match(/\[*(?:L[^;]*;|.)/gs) ?? [];
    return `(${types.map((type) => withoutPackage(typeName(type))).join(', ')})`;
  }
  get title() { return this.name + this.parameters; }
}
const methods = run.methods.map((row, id) => new Method(row, id));

const compilations = new Map();
{
  const logged = new Map(events.filter(({event}) => event === 'compilation').map((event) => [event.id, event]));
  for (const [id, methodId, samples, hasDump] of run.compilations.sort(([a], [b]) => a - b)) {
    if (!logged.has(id)) continue;
    const method = methods[methodId];
    const compilation = {...logged.get(id), method, samples, hasDump, exits: []};
    compilations.set(id, compilation);
    method.compilations.push(compilation);
    method.inOwnCode += samples;
    if (compilation.outcome === 'installed') method.level = Math.max(method.level, compilation.level);
  }
}
const shownCompilations = [...compilations.values()].filter(isShown);

// The times that a frame left compiled code. A trap is followed by the deoptimisation that it causes, and the two count
// as one exit.
const exits = [];
{
  const openTraps = new Map();
  for (const event of events.filter((it) => it.event === 'trap' || it.event === 'deoptimization')) {
    const open = openTraps.get(event.id) ?? 0;
    openTraps.set(event.id, event.event === 'trap' ? open + 1 : Math.max(open - 1, 0));
    if ((event.event === 'deoptimization' && open > 0) || !isShown(event)) continue;
    compilations.get(event.id)?.exits.push(event);
    exits.push(event);
  }
}

// Every table's row begins with a site: a bytecode, a compilation that holds it, and its position there.
function sitesIn(rows, ...fields) {
  return rows.map(([method, bci, line, code, position, ...rest]) => ({
    method: methods[method], bci, line, compilation: compilations.get(code), position,
    ...Object.fromEntries(fields.map((field, index) => [field, rest[index]])),
  }));
}

function decisionsOf(compilation) {
  const {calls = [], allocations = [], loops = []} = byId(`decisions-${compilation.id}`) ? readJson(`decisions-${compilation.id}`) : {};
  const here = (rows) => rows.map(([method, bci, line, ...rest]) => [method, bci, line, compilation.id, ...rest]);
  return {calls: sitesIn(here(calls), 'depth', 'callee', 'isInlined', 'reason'),
          allocations: sitesIn(here(allocations), 'type', 'fate', 'reason'), loops: sitesIn(here(loops), 'obstacle')};
}

// The tree of CPU samples. A frame is a Method, or has only a `name`: a native function, a thread or a remark.
const labels = run.labels.map((name) => ({name, brief: name, title: name, self: 0, total: 0}));
const stacks = [{id: 0, frame: {name: 'all', brief: 'all', title: 'all'}, parent: null, children: [], self: 0, total: 0}];
for (let at = 0; at < run.tree.length; at += 6) {
  const [parent, frame, self, interpreted, compiled, inlined] = run.tree.slice(at, at + 6);
  const node = {id: stacks.length, frame: frame >= 0 ? methods[frame] : labels[~frame], parent: stacks[parent], children: [],
                self, total: self, interpreted, compiled, inlined};
  node.parent.children.push(node);
  stacks.push(node);
}
for (const node of stacks.toReversed()) if (node.parent) node.parent.total += node.total;

// A frame that a stack has several times counts once in its total.
{
  const pending = [...stacks[0].children];
  const open = new Set();
  while (pending.length > 0) {
    const node = pending.pop();
    if (node.closes) {
      open.delete(node.closes);
      continue;
    }
    node.frame.self += node.self;
    if (!open.has(node.frame)) {
      node.frame.total += node.total;
      open.add(node.frame);
      pending.push({closes: node.frame});
    }
    for (const child of node.children) pending.push(child);
  }
}

