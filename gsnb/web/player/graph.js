// The nodes of a figure's graph: stored data, views of other nodes, and programs. Each works only when it is stale.

import { Expander } from "../host/expander.js";
import { bufferWith, drawArguments, readWords, submit } from "../host/resources.js";
import { storeWord, Uniforms } from "../host/uniforms.js";
import { VIEWS } from "./views.js";

/** @import { Output } from "../host/expander.js" @import { Numbers } from "../host/formulas.js" */

/** @param {Uint32Array<ArrayBuffer>} words @param {Filling[]} filled @param {Numbers} numbers */
export function fill(words, filled, numbers) {
  for (const [place, kind, formula] of filled) storeWord(words, place, kind, numbers.get(formula));
}

export class Graph {
  /** @param {GPUDevice} device @param {Figure} figure */
  constructor(device, figure) {
    this.device = device;
    this.figure = figure;
    this.textures = figure.textures.map((texture) => this.#texture(texture));
    /** @type {(DataNode | ViewNode | ProgramNode)[]} */
    this.nodes = figure.nodes.map((node) => {
      if (node.kind === "data") return new DataNode(this, node);
      return node.kind === "program" ? new ProgramNode(this, node) : new ViewNode(this, node);
    });
    this.programs = this.nodes.filter((node) => node instanceof ProgramNode);
  }

  /** @param {UniformsDescription} description */
  uniforms({ layout, textures, buffers }) {
    const { device, figure } = this;
    const uniforms = new Uniforms(device, layout);
    for (const [name, { texture, dimension, sampler }] of Object.entries(textures)) {
      const filtersFloats =
        this.textures[texture].format.endsWith("32float") && Object.values(sampler).includes("linear");
      if (filtersFloats && !device.features.has("float32-filterable")) {
        throw new Error(`This is a still picture, because this GPU cannot filter the 32-bit floats of "${name}".`);
      }
      uniforms.set(name, {
        view: this.textures[texture].createView({ dimension }),
        sampler: device.createSampler(sampler),
      });
    }
    for (const [name, bytes] of Object.entries(buffers)) uniforms.set(name, bufferWith(device, figure.bytes(bytes)));
    return uniforms;
  }

  /** A node's whole output, with its counts. @param {number} index @param {Numbers} numbers */
  async finished(index, numbers) {
    const node = this.nodes[index];
    do await node.refresh(numbers);
    while (node instanceof ProgramNode && !(await node.settle()));
    return node.output;
  }

  /** One with no levels is drawn into. @param {Figure["textures"][number]} description */
  #texture({ levels, ...descriptor }) {
    const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage[levels.length ? "COPY_DST" : "RENDER_ATTACHMENT"];
    const texture = this.device.createTexture({ ...descriptor, usage, mipLevelCount: levels.length || 1 });
    for (const [mipLevel, bytes] of levels.entries()) {
      const size = descriptor.size.map((side, axis) =>
        axis < 2 || descriptor.dimension === "3d" ? side >> mipLevel || 1 : side,
      );
      const layout = { bytesPerRow: bytes[1] / (size[1] * size[2]), rowsPerImage: size[1] };
      this.device.queue.writeTexture({ texture, mipLevel }, this.figure.bytes(bytes), layout, size);
    }
    return texture;
  }
}

class DataNode {
  /** @param {Graph} graph @param {DataDescription} data */
  constructor({ device, figure }, data) {
    const [vertices, instances, indices] = [data.vertices, data.instances, data.indices].map((bytes) =>
      bytes ? bufferWith(device, figure.bytes(bytes)) : undefined,
    );
    /** @type {Geometry} */
    this.output = {
      vertices,
      instances,
      indices,
      vertexCount: data.vertex_count,
      primitiveCount: data.primitive_count,
    };
  }

  async refresh() {}
}

class ViewNode {
  /** @type {Geometry & Partial<Output> | undefined} */
  output;
  /** @type {{ source: Geometry, mesh: import("./views.js").Mesh, axis?: string } | undefined} */
  #seen;

  /** @param {Graph} graph @param {ViewDescription} view */
  constructor(graph, view) {
    this.graph = graph;
    this.view = view;
  }

  /** @param {Numbers} numbers */
  async refresh(numbers) {
    const source = await this.graph.finished(this.view.source, numbers);
    if (source) await this.follow(source, numbers);
  }

  /** @param {Geometry & Partial<Output>} source @param {Numbers} numbers */
  async follow(source, numbers) {
    const { graph, view } = this;
    if (source !== this.#seen?.source) this.#seen = { source, mesh: await this.#read(source) };
    const axis = view.axis.map(numbers.get);
    if (axis.join() === this.#seen.axis) return;
    this.#seen.axis = axis.join();
    const rows = VIEWS[view.kind](this.#seen.mesh, axis);
    const words = new Uint32Array(rows.length * view.index_stride);
    for (const [index, row] of rows.entries()) words.set(row, index * view.index_stride);
    this.output = {
      ...source,
      indices: bufferWith(graph.device, words),
      primitiveCount: rows.length,
      arguments: drawArguments(graph.device, words.length, rows.length),
      argumentsOffset: 0,
    };
  }

  /** @param {Geometry} source */
  async #read({ vertices, indices, vertexCount, primitiveCount }) {
    const {
      corners,
      stride,
      position: [offset, size],
    } = this.view;
    const read = (/** @type {GPUBuffer | undefined} */ buffer, /** @type {number} */ count) =>
      buffer && readWords(this.graph.device, buffer, count);
    const [words, numbers] = await Promise.all([
      read(vertices, size && vertexCount * stride),
      read(indices, primitiveCount * corners),
    ]);
    const floats = new Float32Array(words?.buffer ?? new ArrayBuffer());
    const rows = Array.from({ length: primitiveCount }, (_, row) =>
      Array.from({ length: corners }, (_, corner) => numbers?.[row * corners + corner] ?? row * corners + corner),
    );
    const position = (/** @type {number} */ vertex) => {
      const [x, y, z = 0, w = 1] = floats.subarray(vertex * stride + offset, vertex * stride + offset + size);
      return [x, y, z].map((value) => Math.fround(value / (w || 1)));
    };
    return { rows, vertexCount, position };
  }
}

/** @typedef {{ output?: Output, seconds: number, step: number, fedBack?: Geometry & Partial<Output> }} Run */

class ProgramNode {
  /** What went wrong in the last run, if anything. The output is then that of an earlier one. @type {unknown} */
  error;
  /** @type {Run | undefined} A run that may yet prove to have overflowed or run away. */
  #trial;
  /** @type {{ source?: Geometry, key?: string }} What the last run read. */
  #read = {};

  /** @param {Graph} graph @param {ProgramDescription} node */
  constructor(graph, node) {
    this.graph = graph;
    this.node = node;
    this.uniforms = graph.uniforms(node.uniforms);
    const expander = (/** @type {Schedule} */ schedule) =>
      Object.assign(new Expander(graph.device, schedule, { uniforms: this.uniforms }), { room: node.room });
    this.expander = expander(node.schedule);
    this.repeater = expander(node.feedback?.schedule ?? node.schedule);
    this.iterator = node.repeats && expander(node.repeats.schedule);
    /** The last run that succeeded. @type {Run} */
    this.last = { seconds: graph.figure.time, step: node.last_step };
  }

  /** @returns {Output | undefined} */
  get output() {
    return (this.#trial ?? this.last).output;
  }

  /** Submits a run if one is due, and does not wait for it. @param {Numbers} numbers */
  async refresh(numbers) {
    const { graph, node, last } = this;
    const source = await graph.finished(node.source, numbers);
    // A run at the same time redoes the last step, and one at an earlier time starts again.
    const seconds = numbers.get("time");
    const step = seconds === last.seconds ? last.step : Math.max(seconds - last.seconds, 0);
    numbers.known[node.step] = step;
    fill(this.uniforms.words, node.uniforms.filled, numbers);
    const count = node.repeats ? numbers.get(node.repeats.count) : 1;
    const key = `${this.uniforms.key(node.reads)} ${node.follows_time && seconds} ${count}`;
    if (!source || (source === this.#read.source && key === this.#read.key)) return;
    this.#read = { source, key };
    if (!last.output && node.feedback?.start != null) last.fedBack = await graph.finished(node.feedback.start, numbers);
    const earlier = seconds === last.seconds ? last.fedBack : (last.output ?? last.fedBack);
    const fedBack = node.feedback && seconds >= last.seconds ? earlier : undefined;
    const expander = fedBack ? this.repeater : this.expander;
    try {
      const [input, instances] = [fedBack ?? source, fedBack ? 1 : node.instances];
      await expander.prepare(input, instances);
      const output =
        count > 1
          ? await this.#repeat(await expander.run(input, instances), count, numbers)
          : submit(graph.device, (encoder) => expander.record(encoder, input, instances));
      this.#trial = { output, seconds, step, fedBack };
    } catch (error) {
      this.error = error;
    }
  }

  /** The output of the last of `count` runs. @param {Output} first @param {number} count @param {Numbers} numbers */
  async #repeat(first, count, numbers) {
    const view = this.node.repeats?.view && new ViewNode(this.graph, this.node.repeats.view);
    let output = first;
    for (let done = 1; this.iterator && done < count; done++) {
      const before = output;
      try {
        await view?.follow(before, numbers);
        output = await this.iterator.run(view?.output ?? before);
      } catch (error) {
        if (!(error instanceof RangeError)) throw error;
        throw new RangeError(`iterations is ${count}, but at most ${done} fit in this browser. ${error.message}`);
      } finally {
        before.release();
      }
    }
    return output;
  }

  /** Waits for the last run. False says that its output is no good, so that what was drawn from it must be redone. */
  async settle() {
    const [trial, last] = [this.#trial, this.last];
    if (!trial?.output) return true;
    this.#trial = undefined;
    try {
      if (await trial.output.settled()) {
        for (const old of [last.output, last.fedBack]) if (old !== trial.fedBack) old?.release?.();
        [this.last, this.error] = [trial, undefined];
        return true;
      }
      this.#read = {};
    } catch (error) {
      this.error = error;
    }
    trial.output.release();
    return false;
  }
}
