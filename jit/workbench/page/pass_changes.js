// Compares the IR before and after a pass. A block is known by the `node` of its heading, which no pass changes.

const SUCCESSORS = / ->((?: b\d+(?:=\S+)?)+)$/;

// For each node and heading: its line, its index, and the block that it is in.
function placesIn(lines) {
  let block = null;
  return new Map(lines.map((line, index) => [line.node, {line, index, block: line.node < 0 ? (block = line.node) : block}]));
}

// Passes also split and merge blocks. A node has really moved only if its block still exists, and it has gone upwards or
// into a block that was there before.
function hasMoved(earlier, now, old, present) {
  if (earlier.block === now.block || !present.has(earlier.block)) return false;
  return old.has(now.block) || now.index < present.get(earlier.block).index;
}

// Groups the removed lines by the node or heading that each is to follow: what it used to follow in its own block. If that
// block has been merged into another, its first lines go before the first that is left. If nothing of it is left, it is
// listed with its heading, after the block that it used to follow.
function removedLines(old, present) {
  const groups = new Map();
  const put = (anchor, lines) => groups.set(anchor, [...(groups.get(anchor) ?? []), ...lines.map((line) => ({...line, style: 'removed'}))]);
  const after = [...present.values()];
  const endOf = (block) => after.findLast((place) => place.block === block).line.node;
  let lastBlock = after[0].block;
  for (const [block, places] of Map.groupBy(old.values(), (place) => place.block)) {
    const stays = (place) => present.has(place.line.node) && !hasMoved(place, present.get(place.line.node), old, present);
    const first = places.find(stays);
    if (!first) {
      if (places.slice(1).some((place) => !present.has(place.line.node))) put(endOf(lastBlock), places.map(({line}) => line).filter(({node}) => !present.has(node)));
      continue;
    }
    let anchor = present.has(block) ? block : after[present.get(first.line.node).index - 1].line.node;
    for (const place of places.slice(1)) {
      if (stays(place)) anchor = place.line.node;
      else if (!present.has(place.line.node)) put(anchor, [place.line]);
    }
    lastBlock = present.get(anchor).block;
  }
  return groups;
}

// Returns the later listing with its added, changed and moved lines marked, and with the removed ones put in.
function changesBetween(before, after) {
  const [old, present] = [placesIn(before), placesIn(after)];
  const removed = removedLines(old, present);
  const meaning = ({text}) => text.replace(SUCCESSORS, '');  // Ignores successors, since passes renumber the blocks.
  const marked = (line) => {
    const earlier = old.get(line.node);
    if (line.node < 0) return line;
    if (!earlier) return {...line, style: 'added'};
    if (hasMoved(earlier, present.get(line.node), old, present)) {
      return {...line, style: 'moved', remark: `moved from ${/^b\d+/.exec(present.get(earlier.block).line.text)}`};
    }
    return earlier.line !== line && meaning(earlier.line) !== meaning(line) ? {...line, style: 'changed'} : line;
  };
  return after.flatMap((line) => [marked(line), ...(removed.get(line.node) ?? [])]);
}

