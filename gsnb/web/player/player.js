// Runs one figure on a canvas. Frames are drawn off screen and shown only when whole, so a failure keeps the last one.

import { Numbers } from "../host/formulas.js";
import { createBuffer, readWords, submit } from "../host/resources.js";
import { Camera, navigate } from "./camera.js";
import { onDevice } from "./device.js";
import { Graph } from "./graph.js";
import { createOverlay, showLabels } from "./marks.js";
import { FORMAT, Picture } from "./picture.js";

const FIGURE_VERSION = 1;
const QUICK_MILLISECONDS = 10;
const QUIET_MILLISECONDS = 120;
const LONGEST_STEP_SECONDS = 0.25;
const LOST = "The GPU was lost, so this is the last picture that it made. Move something to try again.";

/** Undoes `Store.packed` in gsnb/web/store.py. @param {BlobPart} packed @returns {Promise<Figure>} */
export async function unpack(packed) {
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const file = await new Response(stream).arrayBuffer();
  const [length] = new Uint32Array(file, 0, 1);
  const figure = JSON.parse(new TextDecoder().decode(new Uint8Array(file, 4, length)));
  if (figure.version !== FIGURE_VERSION) throw new Error(`A figure of version ${figure.version} cannot be played.`);
  const planes = new Uint8Array(file, 4 + length);
  const arrays = new Uint8Array(planes.length);
  for (let byte = 0; byte < arrays.length; byte++)
    arrays[byte] = planes[(byte % 4) * (arrays.length / 4) + (byte >> 2)];
  return { ...figure, bytes: (/** @type {Bytes} */ [start, size]) => arrays.subarray(start, start + size) };
}

/** Red, green and blue from 0 to 1. @param {string} hex As "#rrggbb". */
export function channelsOf(hex) {
  return [1, 3, 5].map((start) => Number.parseInt(hex.slice(start, start + 2), 16) / 255);
}

/** It sends a "shown" event after each picture and each failure, and a "moved" event when a person moves the camera. */
export class Player extends EventTarget {
  /** @type {Record<string, number>} The controls' numbers, and the time. */
  values = {};
  playing = false;
  /** Whether the wireframe is switched the other way from how the figure was saved. */
  isToggled = false;
  status = "";
  hasDrawn = false;
  overlay = createOverlay();
  /** @type {Figure | undefined} */
  figure;
  /** @type {Camera | undefined} */
  camera;
  /** @type {Picture | undefined} */
  #picture;
  #screen = new OffscreenCanvas(1, 1);
  /** @type {Graph | undefined} */
  #configured;
  #isStale = false;
  #isRunning = false;
  #isVisible = false;
  #framesLeft = 0; // until the picture is smooth
  #framesAtOnce = 1;
  #wake = () => {};

  /** @param {HTMLCanvasElement} canvas @param {HTMLElement} messages */
  constructor(canvas, messages) {
    super();
    this.canvas = canvas;
    this.messages = messages;
    navigate(canvas, (move) => {
      if (!this.camera?.start.is_movable) return;
      move(this.camera);
      this.redraw();
      this.dispatchEvent(new Event("moved"));
    });
    new ResizeObserver(() => this.redraw()).observe(canvas);
    const onSight = (/** @type {IntersectionObserverEntry[]} */ entries) => {
      this.#isVisible = entries[entries.length - 1].isIntersecting;
      this.#run();
    };
    new IntersectionObserver(onSight, { rootMargin: "25%" }).observe(canvas);
  }

  /** Shows a figure from its start. @param {Figure} figure */
  load(figure) {
    this.figure = figure;
    this.camera = new Camera(figure.camera);
    this.values = { ...figure.values, time: figure.time };
    this.#picture = undefined;
    this.redraw();
  }

  /** Stops, and lets go of the GPU's memory. The canvas keeps its picture. */
  close() {
    this.figure = this.#picture = this.#configured = undefined;
  }

  redraw() {
    this.#isStale = true;
    this.canvas.ariaBusy = "true";
    this.#wake();
    this.#run();
  }

  get #isBusy() {
    return this.#isStale || this.playing || this.#framesLeft > 0;
  }

  async #run() {
    if (this.#isRunning) return;
    this.#isRunning = true;
    let before = performance.now();
    while (this.figure && this.#isVisible && this.#isBusy && this.canvas.clientWidth) {
      const [figure, started, isNew] = [this.figure, performance.now(), this.#isStale || this.playing];
      if (this.playing) this.values.time += Math.min((started - before) / 1000, LONGEST_STEP_SECONDS);
      if (isNew) this.#framesLeft = figure.offsets.length;
      this.#isStale = false;
      before = started;
      await onDevice((device, check) => this.#draw(device, figure, check)).then(
        (show) => show(),
        (error) => this.#fail(error.name === "AbortError" ? LOST : error.message),
      );
      // A quick GPU draws several frames at once. Smoothing waits until nothing has changed for a moment.
      const isQuick = performance.now() - started < QUICK_MILLISECONDS;
      this.#framesAtOnce = isQuick ? Math.min(this.#framesAtOnce + 1, 8) : Math.ceil(this.#framesAtOnce / 2);
      if (this.playing || this.#isStale) await new Promise(requestAnimationFrame);
      else if (isNew) await this.#quiet();
    }
    this.#isRunning = false;
  }

  /** @returns {Promise<void>} */
  #quiet() {
    return new Promise((wake) => {
      this.#wake = wake;
      setTimeout(wake, QUIET_MILLISECONDS);
    });
  }

  /** Resolves, once the GPU has finished, to what shows the picture.
   * @param {GPUDevice} device @param {Figure} figure @param {() => Promise<void>} check */
  async #draw(device, figure, check) {
    // Something may have changed while other figures had their turns, and must not be mixed into the old picture.
    const isOutdated = figure !== this.figure || (this.#isStale && this.#framesLeft < figure.offsets.length);
    if (isOutdated || !this.canvas.clientWidth) return () => {};
    if (this.#picture?.graph.figure !== figure || this.#picture.graph.device !== device) {
      this.#picture = new Picture(new Graph(device, figure));
      Player.#failIfLost(device, new WeakRef(this));
    }
    const [picture, graph] = [this.#picture, this.#picture.graph];
    const width = Math.round(this.canvas.clientWidth * Math.min(devicePixelRatio, 2)) || 1;
    const pixel_ratio = width / figure.size[0];
    const height = Math.round((width * figure.size[1]) / figure.size[0]) || 1;
    const given = { ...this.values, ...this.camera?.numbers, width, height, pixel_ratio };
    const numbers = new Numbers(figure.formulas, given);
    const draws = (this.isToggled && figure.toggled_draws) || figure.draws;
    // A person's move is answered with one frame, which is soonest.
    const isAnswer = this.#framesLeft === figure.offsets.length && !this.playing;
    const frames = [...figure.offsets.keys()].slice(-this.#framesLeft).slice(0, isAnswer ? 1 : this.#framesAtOnce);
    this.#framesLeft -= frames.length;
    // Outputs are drawn before their counts are known. If one did not fit, it has room the next time.
    for (;;) {
      for (const { source } of draws) await graph.nodes[source].refresh(numbers);
      for (const frame of frames) submit(device, (encoder) => picture.record(encoder, draws, numbers, frame));
      const fits = Promise.all(graph.programs.map((node) => node.settle()));
      const loops = [...picture.drawers.values()].map((drawer) => drawer.uniforms.checkLoops());
      // Unlike onSubmittedWorkDone, a read fails if the device is lost.
      const finished = readWords(device, createBuffer(device, 4), 1);
      for (const each of await Promise.allSettled([check(), finished, ...loops, fits])) {
        if (each.status === "rejected") throw each.reason;
      }
      if ((await fits).every(Boolean)) return () => this.#show(picture, numbers);
    }
  }

  /** @param {Picture} picture @param {Numbers} numbers */
  #show({ graph, mean }, numbers) {
    const { device, figure } = graph;
    const { width, height } = mean;
    for (const canvas of [this.canvas, this.#screen]) {
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    }
    const context = /** @type {GPUCanvasContext} */ (this.#screen.getContext("webgpu"));
    const alphaMode = figure.backdrop.every((color) => color[3] === 1) ? "opaque" : "premultiplied";
    // Configuring throws away the textures that the canvas would use again.
    if (this.#configured !== graph)
      context.configure({ device, format: FORMAT, usage: GPUTextureUsage.COPY_DST, alphaMode });
    this.#configured = graph;
    const texture = context.getCurrentTexture();
    submit(device, (encoder) => encoder.copyTextureToTexture({ texture: mean }, { texture }, [width, height]));
    // A WebGPU canvas goes blank with its device, and a plain one does not.
    const visible = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    visible.globalCompositeOperation = "copy";
    visible.drawImage(this.#screen, 0, 0);
    if (figure.marks) {
      showLabels(this.overlay, figure.marks, numbers);
      if (!this.overlay.isConnected) this.canvas.after(this.overlay);
    }
    this.hasDrawn = true;
    const counts = Object.entries(figure.counted).map(([topology, nodes]) => {
      const count = nodes.reduce((sum, node) => sum + (graph.nodes[node].output?.primitiveCount ?? 0), 0);
      return `${count.toLocaleString("en")} ${count === 1 ? topology.slice(0, -1) : topology}`;
    });
    this.status = counts.join(", ");
    this.#report(graph.programs.flatMap(({ error }) => (error instanceof Error ? error.message : [])));
  }

  /** The device outlives its figures, so what waits for it must hold none.
   * @param {GPUDevice} device @param {WeakRef<Player>} reference */
  static async #failIfLost(device, reference) {
    await device.lost;
    const player = reference.deref();
    if (player && player.#picture?.graph.device === device) player.#fail(LOST);
  }

  /** The graph may now hold invalid buffers, so the next frame makes another. @param {string} message */
  #fail(message) {
    this.#picture = undefined;
    this.#framesLeft = 0;
    this.playing = false;
    this.#report([message]);
  }

  /** @param {string[]} errors */
  #report(errors) {
    const texts = [...new Set(errors)];
    if (this.messages.textContent !== texts.join("")) {
      const element = (/** @type {string} */ textContent) =>
        Object.assign(document.createElement("div"), { textContent });
      this.messages.replaceChildren(...texts.map(element));
    }
    this.canvas.ariaBusy = String(this.#isBusy);
    this.dispatchEvent(new Event("shown"));
  }
}
