// Reads the data of the whole run into methods and compilations, and shows the overview of where the CPU time went.

const run = readJson('run');
const events = readJson('events');
const eventsOf = (kind) => events.filter(({event}) => event === kind);

const methods = run.methods.map(([name, descriptor, bytes]) => {
  const split = name.lastIndexOf('::');
  return {name, descriptor, bytes, owner: name.slice(0, split), member: name.slice(split + 2),
          compilations: [], samples: 0, level: 0};
});

const compilations = new Map(eventsOf('compilation').map((event) => [event.id, event]));
for (const details of run.compilations.sort((a, b) => a.id - b.id)) {
  const compilation = compilations.get(details.id);
  if (!compilation) continue;
  const method = methods[details.method];
  Object.assign(compilation, details, {method, exits: [], hasDump: byId(`dump-${details.id}`) !== null});
  method.compilations.push(compilation);
  method.samples += compilation.samples;
  if (compilation.outcome === 'installed') method.level = Math.max(method.level, compilation.level);
}
for (const [id, compilation] of compilations) if (!compilation.exits) compilations.delete(id);

// The times that a frame left compiled code. A trap is followed by the deoptimisation that it causes, and the two count
// as one exit.
const exits = [];
for (const event of events) {
  const compilation = compilations.get(event.id);
  if (!compilation || (event.event !== 'trap' && event.event !== 'deoptimization')) continue;
  if (event.event === 'deoptimization' && compilation.openTraps > 0) {
    compilation.openTraps--;
    continue;
  }
  if (event.event === 'trap') compilation.openTraps = (compilation.openTraps ?? 0) + 1;
  compilation.exits.push(event);
  exits.push(event);
}
const causeOf = (exit) => exit.reason ?? 'no trap: better code, an exception or a broken assumption';
const placeOf = (name, bci, line) => (line !== null && line >= 0 ? `${name}, line ${line}` : `${name}, bci ${bci}`);

const hotMethods = methods.filter((method) => method.compilations.length > 0)
    .sort((a, b) => b.samples - a.samples || b.level - a.level);
const totalSamples = sum(hotMethods, (method) => method.samples) + sum(run.otherSamples, Number);

function showOverview() {
  byId('command').textContent = byId('command').title = ['moka', ...run.command.slice(1)].join(' ');
  const pauses = eventsOf('collection');
  const figures = [
    [duration(run.endMs), 'elapsed'],
    [compilations.size.toLocaleString('en'), 'compilations'],
    [exits.length.toLocaleString('en'), 'deoptimisations'],
    [duration(sum(pauses, (pause) => pause.duration_ms)), `in ${counted(pauses.length, 'pause')}`],
  ];
  byId('figures').append(...figures.map(([value, label]) => element('div', 'note', element('b', '', value), label)));

  const atLevel = (level) => sum([...compilations.values()], (it) => (it.level === level ? it.samples : 0));
  const shares = [
    ['interpreter', 'interpreter', run.otherSamples[0]],
    ...[1, 2, 3, 4].map((level) => [`level ${level}`, `level${level}`, atLevel(level)]),
    ['compilers', 'compilers', run.otherSamples[1]],
    ['collector, VM and native', 'runtime', run.otherSamples[2]],
  ].filter(([, , count]) => count > 0);
  const parts = shares.map(([, color, count]) => {
    const part = element('div');
    Object.assign(part.style, {flex: count, background: `var(--${color})`});
    return part;
  });
  byId('shares').append(
      element('div', 'bar', ...parts),
      element('span', 'key note', `CPU time, from ${counted(totalSamples, 'sample')}:`),
      ...shares.map(([label, color, count]) => element('span', 'key', dot(color), `${label} ${percent(count, totalSamples)}`)));
}

