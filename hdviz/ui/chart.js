// Keeps one Plotly plot alive for each chart, so that an update never blanks it or loses its zoom.
// Frames get a native slider: it redraws while dragged, and works by keyboard and touch.
const charts = (window.hdvizCharts ??= new Map());

function loadPlotly(src) {
  return (window.hdvizPlotly ??= new Promise((resolve) => {
    const onload = () => resolve(window.Plotly);
    document.head.append(Object.assign(document.createElement("script"), { src, onload }));
  }));
}

function shown(chart) {
  const { data, layout, frames } = chart.figure;
  const frame = frames?.find(({ name }) => name === (charts.get(chart.follows) ?? chart).frame);
  return structuredClone({ data: frame?.data ?? data, layout: { ...layout, ...frame?.layout } });
}

async function draw(chart) {
  if (!chart.plot?.isConnected || !chart.figure || chart.waiting) return;
  chart.waiting = true;
  const Plotly = await window.hdvizPlotly;
  chart.waiting = false;
  const { frames, layout: { meta } } = chart.figure;
  const part = (name) => chart.root.querySelector(name);
  part(".slider").hidden = !frames || Boolean(chart.follows);
  if (frames && !chart.follows) {
    if (meta.start !== chart.start || !frames.some(({ name }) => name === chart.frame))
      chart.frame = chart.start = meta.start;
    const index = frames.findIndex(({ name }) => name === chart.frame);
    Object.assign(part("input"), { max: frames.length - 1, value: index, ariaLabel: meta.slider, ariaValueText: chart.frame });
    part("output").textContent = `${meta.slider} = ${chart.frame}`;
    part(".caption").textContent = meta.captions[index] ?? "";
    charts.forEach((other) => other.follows === chart.name && draw(other));
  } else part(".caption").textContent = "";
  const { data, layout } = shown(chart);
  const { color, fontFamily } = getComputedStyle(chart.root);
  layout.font = { color, family: fontFamily };
  layout.uirevision ??= "kept";
  // A finger on a flat chart should scroll the page.
  if (matchMedia("(pointer: coarse)").matches && !layout.scene) layout.dragmode = false;
  // The visitor's zoom outranks a range that the server has moved.
  for (const [name, zoom] of Object.entries(chart.zoom))
    if (layout[name] && layout[name].uirevision === zoom.revision) layout[name].range = [...zoom.range];
  // Plotly notes a 3-D camera at the release, while it is still gliding, and would jump back there.
  const camera = chart.plot._fullLayout?.scene?._scene?.getCamera();
  if (camera && layout.scene) layout.scene.camera = camera;
  const fresh = !chart.plot.on;
  await Plotly.react(chart.plot, data, layout, { displayModeBar: false, doubleClick: false, showTips: false });
  if (fresh) listen(chart);
  chart.root.dataset.drawn = "";
}

function listen(chart) {
  const reset = chart.root.querySelector(".reset");
  chart.plot.on("plotly_click", ({ points: [{ x, y }] }) => chart.clickable && chart.send("click", { x, y, frame: chart.frame }));
  chart.plot.on("plotly_relayout", (changes) => {
    for (const [name] of Object.keys(changes).filter((key) => key.includes("axis") && key.includes(".range")).map((key) => key.split("."))) {
      const { range, uirevision: revision } = chart.plot.layout[name];
      chart.zoom[name] = { range: [...range], revision };
      reset.hidden = false;
    }
  });
  reset.onclick = () => {
    [chart.zoom, reset.hidden] = [{}, true];
    window.Plotly.purge(chart.plot);
    draw(chart);
  };
  chart.plot.on("plotly_doubleclick", reset.onclick);
}

function mount(chart, root) {
  Object.assign(chart, { root, plot: root.querySelector(".plot"), zoom: {}, figure: null, text: null });
  const [slider, play] = [root.querySelector("input"), root.querySelector(".play")];
  const step = (index) => { chart.frame = chart.figure.frames[index].name; draw(chart); };
  const stop = () => {
    clearInterval(chart.timer);
    [chart.timer, play.textContent] = [null, "Play"];
    if (chart.linked && root.isConnected) chart.send("frame", (chart.start = chart.frame));
  };
  slider.oninput = () => step(slider.valueAsNumber);
  slider.onchange = stop;
  play.onclick = () => {
    if (chart.timer) return stop();
    if (slider.value === slider.max) step(0);
    play.textContent = "Pause";
    const next = () => (slider.value === slider.max || !root.isConnected ? stop() : step(slider.valueAsNumber + 1));
    chart.timer = setInterval(next, Math.min(700, 7000 / slider.max));
  };
  for (const button of root.querySelectorAll("[data-format]"))
    button.onclick = () => {
      const { data, layout } = shown(chart);
      const paper = { ...layout, paper_bgcolor: "#fff", font: { color: "#222" } };
      const options = { format: button.dataset.format, filename: `hdviz-${chart.name}`, width: 900, height: 540, scale: 2 };
      window.Plotly.downloadImage({ data, layout: paper }, options);
    };
  new ResizeObserver(() => chart.plot.on && chart.plot.offsetWidth && window.Plotly.Plots.resize(chart.plot)).observe(chart.plot);
  // A change of theme reaches us only as a change of the inherited colour.
  root.ontransitionend = ({ target }) => target === root && draw(chart);
}

// Takes up the figure that the page carries for this chart. Charts out of view wait their turn.
function update(chart) {
  const text = document.querySelector(`[data-figure="${chart.name}"]`)?.textContent;
  if (!text || text === chart.text) return;
  Object.assign(chart, { text, figure: JSON.parse(text) });
  clearTimeout(chart.later);
  if (chart.root === document.querySelector(".hdviz-chart")) draw(chart);
  else chart.later = setTimeout(draw, chart.root.getBoundingClientRect().top < innerHeight ? 30 : 400, chart);
}

window.hdvizWatcher ??= new MutationObserver((changes) => {
  for (const node of changes.flatMap(({ addedNodes }) => [...addedNodes])) {
    const carriers = node.dataset?.figure ? [node] : (node.querySelectorAll?.("[data-figure]") ?? []);
    for (const { dataset } of carriers) charts.has(dataset.figure) && update(charts.get(dataset.figure));
  }
});
window.hdvizWatcher.observe(document.body, { childList: true, subtree: true });

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".hdviz-chart");
  const chart = Object.assign(charts.get(data.name) ?? {}, data, { send: setTriggerValue });
  charts.set(data.name, chart);
  loadPlotly(data.script);
  root.style.setProperty("--height", data.height);
  root.querySelector(".tools").hidden = !data.downloads;
  if (root !== chart.root) mount(chart, root);
  update(chart);
}
