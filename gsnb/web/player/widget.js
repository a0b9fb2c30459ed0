// Runs a figure in a view of gsnb/notebook/player/canvas.py, and follows its controls' models inside the browser.

import { channelsOf, Player, unpack } from "./player.js";

const GESTURE_PAUSE_MILLISECONDS = 150;
const CLICK_SLACK = 4; // pixels

/** The numbers that an input's model stands for. @param {WidgetModel} model @param {WidgetInput} input */
function numbersIn(model, { choices }) {
  const value = choices ? choices[model.get("index")] : model.get("value");
  if (typeof value !== "string") return [Number(value)];
  // A colour may be a name, and a canvas spells it in hex.
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));
  pen.fillStyle = value;
  return channelsOf(`${pen.fillStyle}`);
}

/** @param {WidgetModel} model @param {HTMLCanvasElement} canvas @param {HTMLElement} messages
 * @param {AbortSignal} signal Ends it. */
export function playWidget(model, canvas, messages, signal) {
  const player = new Player(canvas, messages);
  player.values.time = model.get("time").seconds;
  /** @type {WidgetFigure} */
  let shown;
  /** @type {{ frame: number[][], extent: number }} The camera, in terms that hold for any figure. */
  let pose = model.get("pose");
  let following = new AbortController();
  let [timer, pressedAt] = [0, [Infinity, Infinity]];

  /** @type {(source: WidgetModel, name: string, listener: () => void, until?: AbortSignal) => void} */
  const watch = (source, name, listener, until = signal) => {
    source.on(`change:${name}`, listener);
    until.addEventListener("abort", () => source.off(`change:${name}`, listener));
  };

  const tellKernel = () => {
    if (signal.aborted) return;
    const seconds = player.values.time;
    model.set({ pose, ...(seconds !== model.get("time").seconds && { time: { seconds } }) });
    model.save_changes();
  };

  const placeCamera = () => {
    if (player.camera) Object.assign(player.camera, { frame: pose.frame, scale: pose.extent / shown.extent });
    player.redraw();
  };

  async function load() {
    /** @type {WidgetFigure} */
    const next = model.get("figure");
    if (!next.packed) return;
    model.set({ loaded: next.number });
    model.save_changes();
    const ids = [next.play, next.wireframe, next.status, ...next.inputs.map((input) => input.model)];
    const models = Promise.all(ids.map((id) => model.widget_manager.get_model(id)));
    const [figure, [play, wireframe, status, ...inputs]] = await Promise.all([unpack(next.packed), models]);
    if (signal.aborted || next !== model.get("figure")) return;

    const follow = () => {
      for (const [place, input] of next.inputs.entries()) {
        // Until an input moves, the figure's own numbers hold. They are more exact than a colour picker's.
        const moved =
          input.choices || inputs[place].get("value") !== input.value ? numbersIn(inputs[place], input) : [];
        for (const [part, name] of input.names.entries()) player.values[name] = moved[part] ?? figure.values[name];
      }
      if (player.playing && !play.get("value")) tellKernel();
      Object.assign(player, { playing: play.get("value"), isToggled: wireframe.get("value") !== next.is_wired });
      player.redraw();
    };
    following.abort();
    following = new AbortController();
    const until = AbortSignal.any([signal, following.signal]);
    for (const each of [play, wireframe, ...inputs])
      for (const name of ["value", "index"]) watch(each, name, follow, until);
    player.addEventListener("shown", () => status.set({ value: player.status }), { signal: until });
    shown = next;
    player.load({ ...figure, time: player.values.time });
    placeCamera();
    follow();
  }

  watch(model, "figure", load);
  watch(model, "pose", () => {
    if (pose === model.get("pose")) return;
    pose = model.get("pose");
    placeCamera();
  });
  watch(model, "time", () => {
    if (player.values.time === model.get("time").seconds) return;
    player.values.time = model.get("time").seconds;
    player.redraw();
  });
  player.addEventListener("moved", () => {
    if (player.camera) pose = { frame: player.camera.frame, extent: player.camera.scale * shown.extent };
  });
  canvas.addEventListener("wheel", () => {
    clearTimeout(timer);
    if (pose !== model.get("pose")) timer = setTimeout(tellKernel, GESTURE_PAUSE_MILLISECONDS);
  });
  canvas.addEventListener("pointerdown", (event) => {
    pressedAt = [event.offsetX, event.offsetY];
  });
  canvas.addEventListener("lostpointercapture", tellKernel);
  canvas.addEventListener("pointerup", ({ offsetX: x, offsetY: y }) => {
    if (!shown || Math.hypot(x - pressedAt[0], y - pressedAt[1]) >= CLICK_SLACK) return;
    const scale = shown.size[0] / canvas.clientWidth;
    tellKernel();
    model.send({ type: "click", x: x * scale, y: y * scale });
  });
  signal.addEventListener("abort", () => player.close());
  load();
  return player;
}
