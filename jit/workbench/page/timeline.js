// Draws the timeline: one lane of compilations for each level, one of deoptimisations and one of pauses. A bar's height
// is its share of the longest in its lane, so the long ones stand out however narrow they are.

class Timeline {
  static LANE_HEIGHT = 22;
  static DOUBLE_CLICK_MS = 300;

  constructor() {
    const atLevel = (level) => shownCompilations.filter((it) => it.level === level);
    this.lanes = [
      ...[1, 2, 3, 4].map((level) => ({label: `Level ${level}`, color: `level${level}`, items: atLevel(level)})),
      {label: 'Deoptimisations', color: 'deopt', items: [...exits]},
      {label: 'Pauses', color: 'pause', items: [...pauses]},
    ];
    for (const lane of this.lanes) {
      lane.items.sort((a, b) => a.ms - b.ms);
      lane.longest = largest(lane.items, (item) => item.duration_ms ?? 0);
      byId('lanes').append(element('div', '', lane.label, element('small', '', lane.longest ? ` longest ${duration(lane.longest)}` : '')));
    }
    if (run.lostEvents) byId('timeline-note').textContent = `The last ${counted(run.lostEvents, 'event')} did not fit.`;
    Object.assign(this, {canvas: byId('timeline'), from: run.startMs, to: run.endMs, method: null, drag: null, lane: 5, item: null});
    this.redraw = keepDrawn(this.canvas, (...tools) => this.draw(...tools));
    this.listen();
  }

  // A click opens its event only once it is clear that no second one follows.
  listen() {
    const {canvas} = this;
    canvas.onpointerdown = ({offsetX, pointerId}) => {
      clearTimeout(this.opening);
      canvas.setPointerCapture(pointerId);
      this.drag = [offsetX, offsetX];
    };
    canvas.onpointermove = (pointer) => this.hover(pointer);
    canvas.onpointerleave = canvas.onblur = () => (byId('tooltip').hidden = true);
    canvas.onclick = (pointer) => {
      const [left, right] = (this.drag ?? [0, 0]).sort((a, b) => a - b);
      this.drag = null;
      if (right - left > 4) return this.zoom(this.msAt(left), this.msAt(right));
      const item = this.itemAt(pointer);
      if (pointer.detail === 1) this.opening = setTimeout(() => this.open(item), Timeline.DOUBLE_CLICK_MS);
    };
    canvas.ondblclick = () => this.zoom(run.startMs, run.endMs);
    canvas.onkeydown = (event) => {
      if (this.press(event.key)) event.preventDefault();
    };
  }

  get pixelsPerMs() { return this.canvas.clientWidth / (this.to - this.from); }
  xOf(ms) { return (ms - this.from) * this.pixelsPerMs; }
  msAt(x) { return this.from + x / this.pixelsPerMs; }

  zoom(from, to) {
    const isWhole = from <= run.startMs && to >= run.endMs;
    address.note({range: isWhole ? null : `${from.toFixed(3)}_${to.toFixed(3)}`});
    this.show(this.method);
  }

  // Shows the range that the address names, with the events of this method outlined.
  show(method) {
    const [from, to] = (address.get('range') ?? '').split('_').map((text) => clamp(Number(text), run.startMs, run.endMs));
    Object.assign(this, from < to ? {from, to} : {from: run.startMs, to: run.endMs}, {method});
    this.redraw();
  }

  static rangeAround({ms, duration_ms: length = 0}) { return [ms - 10 * length - 1, ms + 11 * length + 1]; }

  open(item) {
    if (item?.event === 'collection') return this.zoom(...Timeline.rangeAround(item));
    if (!compilations.has(item?.id)) return;
    this.keepsScroll = true;
    location.hash = address.of({view: 'method', code: item.id, tab: item.event === 'compilation' ? null : 'deoptimizations'});
  }

  // Of the items near the pointer, the longest.
  itemAt({offsetX, offsetY}) {
    const [from, to] = [this.msAt(offsetX - 3), this.msAt(offsetX + 3)];
    const near = this.lanes[Math.floor(offsetY / Timeline.LANE_HEIGHT)]?.items.filter((it) => it.ms <= to && it.ms + (it.duration_ms ?? 0) >= from);
    return near?.reduce((best, it) => (best === null || it.duration_ms > best.duration_ms ? it : best), null);
  }

  static describe(item) {
    const when = `at ${duration(item.ms)}`;
    if (item.event === 'compilation') return `${item.method.title}\n${item.outcome} ${when}, in ${duration(item.duration_ms)}`;
    if (item.event !== 'collection') return `${item.method}\n${causeOf(item)} ${when}, in ${item.in}, ${lineOf(item)}`;
    return `${item.kind} collection (${item.cause}) ${when}\n` +
           `${duration(item.duration_ms)}, from ${megabytes(item.bytes_before)} to ${megabytes(item.bytes_after)}`;
  }

  showTip(item, x, y) {
    const tooltip = byId('tooltip');
    tooltip.hidden = !item;
    if (!item) return;
    tooltip.textContent = Timeline.describe(item);
    Object.assign(tooltip.style, {left: `${clamp(x + 12, 0, innerWidth - 530)}px`, top: `${y + 16}px`});
  }

  hover(pointer) {
    if (pointer.buttons === 0) this.drag = null;
    this.showTip(this.drag ? null : this.itemAt(pointer), pointer.clientX, pointer.clientY);
    if (!this.drag) return;
    this.drag[1] = clamp(pointer.offsetX, 0, this.canvas.clientWidth);
    this.redraw();
  }

  // Returns whether the key means anything. Up and down go to a lane's longest item, and left and right along the lane.
  press(key) {
    const middle = this.item?.ms ?? (this.from + this.to) / 2;
    const scale = {'+': 0.5, '=': 0.5, '-': 2}[key];
    const [across, along] = [{ArrowUp: -1, ArrowDown: 1}[key], {ArrowLeft: -1, ArrowRight: 1}[key]];
    if (key === 'Enter') this.open(this.item);
    if (scale) this.zoom(middle - ((this.to - this.from) * scale) / 2, middle + ((this.to - this.from) * scale) / 2);
    if (!across && !along) return key === 'Enter' || scale !== undefined;

    this.lane = clamp(this.lane + (across ?? 0), 0, this.lanes.length - 1);
    const {items, longest} = this.lanes[this.lane];
    this.item = (across ? items.find((it) => (it.duration_ms ?? 0) === longest)
                        : items[clamp(items.indexOf(this.item) + along, 0, items.length - 1)]) ?? null;
    if (this.item && (this.item.ms < this.from || this.item.ms > this.to)) this.zoom(run.startMs, run.endMs);
    const {left, top} = this.canvas.getBoundingClientRect();
    this.showTip(this.item, left + this.xOf(this.item?.ms), top + (this.lane + 0.5) * Timeline.LANE_HEIGHT);
    this.redraw();
    return true;
  }

  drawAxis(pen, color) {
    const bottom = this.lanes.length * Timeline.LANE_HEIGHT;
    const rough = 110 / this.pixelsPerMs;
    const step = [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(rough))).find((it) => it >= rough);
    pen.font = '12px system-ui, sans-serif';
    for (let tick = Math.ceil(this.from / step); tick * step < this.to; tick++) {
      const ms = Number((tick * step).toPrecision(10));
      pen.fillStyle = color('line');
      pen.fillRect(this.xOf(ms), 0, 1, bottom + 4);
      pen.fillStyle = color('faint');
      pen.fillText(step >= 100 ? `${ms / 1000} s` : `${ms} ms`, this.xOf(ms) + 3, bottom + 13);
    }
  }

  // A bar is a pixel narrower than its time, so that neighbours stay apart.
  boxOf(item, lane) {
    const {longest} = this.lanes[lane];
    const height = longest ? 2 + (Timeline.LANE_HEIGHT - 4) * (item.duration_ms / longest) : 10;
    return [this.xOf(item.ms), (lane + 1) * Timeline.LANE_HEIGHT - height, Math.max((item.duration_ms ?? 0) * this.pixelsPerMs - 1, 1.5), height];
  }

  draw(pen, color, _width, height) {
    this.drawAxis(pen, color);
    pen.strokeStyle = color('text');
    this.lanes.forEach(({items, color: name}, lane) => {
      pen.fillStyle = color(name);
      for (const item of items) pen.fillRect(...this.boxOf(item, lane));
      for (const item of items.filter((it) => it === this.item || compilations.get(it.id)?.method === this.method)) {
        const [x, y, width, tallness] = this.boxOf(item, lane);
        pen.strokeRect(x - 1.5, y - 1.5, width + 3, tallness + 3);
      }
    });
    if (!this.drag) return;
    Object.assign(pen, {fillStyle: color('accent'), globalAlpha: 0.2});
    pen.fillRect(this.drag[0], 0, this.drag[1] - this.drag[0], height);
  }
}

