// Runs the steps of a schedule: a program's stages before the fragment, as compute passes.

import { Numbers } from "./formulas.js";
import { findPattern } from "./pattern.js";
import { bindGroup, bufferWith, compile, drawArguments, fillTable, Pool, readWords, submit } from "./resources.js";
import { Uniforms } from "./uniforms.js";

/** @import { Pattern } from "./pattern.js" @import { Lease } from "./resources.js" */

/**
 * @typedef {object} Output
 * @property {GPUBuffer} vertices Interleaved, as the section's `layout` says.
 * @property {GPUBuffer} indices 32 bits each.
 * @property {GPUBuffer} arguments For drawIndexedIndirect.
 * @property {number} argumentsOffset
 * @property {number} vertexCount Where counts depend on the data, both are known once `settled` has resolved.
 * @property {number} primitiveCount
 * @property {() => Promise<boolean>} settled Call it after submitting. False says that the output did not fit, so that
 *   its arguments draw nothing, and that the next one will have room. It rejects if a loop ran away.
 * @property {() => void} release Gives up its buffers. Call it only after all that uses them has been submitted.
 */

export const SCHEDULE_VERSION = 1;
const NO_INPUT = { vertexCount: 0, primitiveCount: 1 };
const MOST_PADDED_BYTES = 2 ** 26;
// Each read is a wait for the GPU, so the first takes enough for most patterns.
const USUAL_JOURNAL_WORDS = 2 ** 15;

export class Expander {
  /** @type {Record<string, GPUComputePipeline>} */
  #pipelines = {};
  /** @type {{ key: string, numbers: Record<string, number>, buffers: Record<string, GPUBuffer> } | undefined} */
  #pattern;
  /** @type {Expander | undefined} Runs the tessellation stages, where a geometry stage follows them. */
  #tessellator;
  /** @type {{ input: Geometry, key: string, output: Output } | undefined} */
  #tessellated;
  /** How many vertices and primitives the next output has room for, where only the GPU knows their number. */
  room = [1024, 1024];

  /** @param {GPUDevice} device @param {Schedule} schedule @param {{ stream?: number, uniforms?: Uniforms }} options */
  constructor(device, schedule, { stream = 0, uniforms = new Uniforms(device, schedule.uniforms) } = {}) {
    if (schedule.version !== SCHEDULE_VERSION) {
      throw new Error(`This schedule has version ${schedule.version}, but this host reads ${SCHEDULE_VERSION}.`);
    }
    if (!schedule.streams[stream]) throw new RangeError(`The program emits nothing to stream ${stream}.`);
    this.device = device;
    this.schedule = schedule;
    this.section = schedule.streams[stream];
    this.uniforms = uniforms;
    this.pool = new Pool(device);
    const known = this.section.pattern;
    if (known) this.#follow({ indices: known.indices.words, vertices: known.emits.words.length });
    if (schedule.tessellation) {
      const first = { ...schedule, streams: { 0: schedule.tessellation }, tessellation: null };
      this.#tessellator = new Expander(device, first, { uniforms });
    }
  }

  /** Call it after setting uniforms. It waits for the GPU only if they change what every primitive emits, or the
   * tessellation before a geometry stage. Only that needs the input. @param {Geometry} [input] */
  async prepare(input, instances = 1) {
    if (this.#tessellator && input && !this.#tessellatedFor(input, instances)) {
      const key = this.#tessellationKey(instances);
      const output = await this.#tessellator.run(input, instances);
      this.#tessellated?.output.release();
      this.#tessellated = { input, key, output };
    }
    const step = this.section.steps.find((each) => each.is === "JournalStep");
    const key = this.#patternKey();
    if (!step || key === this.#pattern?.key) return;
    const run = submit(this.device, (encoder) => this.#run(encoder, NO_INPUT, { items: 1, pattern_vertices: 1 }, true));
    const journal = run.buffer(step.buffer);
    const firstRead = readWords(this.device, journal, Math.min(journal.size / 4, USUAL_JOURNAL_WORDS));
    const [start] = await Promise.all([firstRead, this.uniforms.checkLoops()]);
    const length = 2 + start[0] * step.row_words;
    const words = length <= start.length ? start : await readWords(this.device, journal, length);
    this.#follow(findPattern(words, step, this.section), key);
    run.release();
  }

  /** @param {GPUCommandEncoder} encoder @param {Geometry} input @returns {Output} */
  record(encoder, input, instances = 1) {
    const { device, section } = this;
    if (this.#patternKey() !== (this.#pattern?.key ?? ""))
      throw new Error("Call `await prepare()` after setting uniforms.");
    const taken = this.#tessellator ? this.#tessellatedFor(input, instances) : input;
    if (!taken) throw new Error("This program tessellates first, so call `await prepare(input, instances)`.");
    const items = taken.primitiveCount * (this.#tessellator ? 1 : instances);
    const [vertex_room, primitive_room] = this.room;
    const run = this.#run(encoder, taken, { items, vertex_room, primitive_room, ...this.#pattern?.numbers }, false);
    const counted = items ? section.draw_arguments : null;
    const [vertexCount, primitiveCount] = ["vertex_count", "primitive_count"].map(
      (name) => items && run.numbers.get(name),
    );
    const output = {
      vertices: run.buffer("vertices"),
      indices: run.buffer("indices"),
      arguments: counted
        ? run.buffer(counted[0])
        : drawArguments(device, primitiveCount * section.corners, primitiveCount),
      argumentsOffset: counted?.[1] ?? 0,
      vertexCount,
      primitiveCount,
      release: run.release,
      settled: async () => {
        const [sums] = await Promise.all([
          counted && readWords(device, output.arguments, 5),
          this.uniforms.checkLoops(),
        ]);
        if (!sums) return true;
        [output.vertexCount, output.primitiveCount] = sums;
        const spare = 4 * section.layout.stride * sums[0] < MOST_PADDED_BYTES ? 1.25 : 1;
        this.room = [sums[0], sums[1]].map((count) => Math.ceil(count * spare) + 64);
        return !sums[4];
      },
    };
    return output;
  }

  /** Submits work of its own, and resolves when the whole output is there. @param {Geometry} input */
  async run(input, instances = 1) {
    await this.prepare(input, instances);
    for (;;) {
      const output = submit(this.device, (encoder) => this.record(encoder, input, instances));
      if (await output.settled()) return output;
      output.release();
    }
  }

  /** @param {number} instances */
  #tessellationKey(instances) {
    const read = this.schedule.tessellation?.steps.flatMap((step) =>
      step.is === "DispatchStep" ? step.stale_with : [],
    );
    return `${instances} ${this.uniforms.key(read ?? [])}`;
  }

  /** @param {Geometry} input @param {number} instances */
  #tessellatedFor(input, instances) {
    const last = this.#tessellated;
    return last?.input === input && last.key === this.#tessellationKey(instances) ? last.output : undefined;
  }

  #patternKey() {
    const probe = this.section.steps.find((step) => step.pass_name === "pattern");
    return probe?.is === "DispatchStep" ? this.uniforms.key(probe.stale_with) : "";
  }

  /** @param {Pattern} pattern */
  #follow({ indices, vertices, rows, recipeEnds = [] }, key = "") {
    const ends = Object.fromEntries(recipeEnds.map((end, recipe) => [`recipe_end_${recipe}`, end]));
    const numbers = { pattern_vertices: vertices, pattern_primitives: indices.length / this.section.corners, ...ends };
    const buffers = {
      pattern: bufferWith(this.device, [vertices, ...indices]),
      row_table: bufferWith(this.device, rows ?? []),
    };
    this.#pattern = { key, numbers, buffers };
  }

  /** Records the pattern's pass, or else all the others.
   * @param {GPUCommandEncoder} encoder @param {Geometry} input @param {Record<string, number>} given @param {boolean} isProbe */
  #run(encoder, input, given, isProbe) {
    const { device, schedule, section } = this;
    const numbers = new Numbers(section.numbers, { primitives: input.primitiveCount, ...given });
    const isEmpty = !given.items || given.pattern_primitives === 0;
    /** @type {Record<string, GPUBuffer | undefined>} */
    const contents = {
      vertex_table: input.vertices,
      instance_table: input.instances,
      index_table: input.indices,
      ...this.#pattern?.buffers,
    };
    /** @type {Map<string, Lease>} */
    const leases = new Map();
    /** @type {(name: string, format?: GPUTextureFormat) => GPUBuffer | GPUTexture} */
    const resource = (name, format) => {
      const source = contents[name];
      if (source && !format) return source;
      if (!leases.has(name)) {
        const size = name in contents ? (source?.size ?? 0) : isEmpty ? 0 : numbers.get(`${name}_bytes`);
        const lease = this.pool.take(name, size, format);
        if (source && lease.resource instanceof GPUTexture) fillTable(encoder, source, lease.resource);
        leases.set(name, lease);
      }
      return /** @type {Lease} */ (leases.get(name)).resource;
    };
    if (!isEmpty) {
      // The kernels declare an array of two jobs, each a multiple of four words, and read the first.
      const job = new Uint32Array(2 * 4 * Math.ceil(schedule.job.length / 4));
      job.set(schedule.job.map(numbers.get));
      contents.job = bufferWith(device, job);
    }
    for (const step of isEmpty ? [] : section.steps) {
      if (step.is !== "DispatchStep" || (step.pass_name === "pattern") !== isProbe) continue;
      const pipeline = this.#pipeline(step.module);
      const groups = step.groups.map((names, group) => {
        const [layout, entries] = [pipeline.getBindGroupLayout(group), schedule.modules[step.module].layouts[group]];
        if (names[0] === "uniforms") return this.uniforms.bind(layout);
        return bindGroup(device, layout, entries, (entry, place) =>
          resource(names[place], entry.storageTexture?.format),
        );
      });
      const workgroups = Math.ceil(numbers.get(step.threads) / step.workgroup_size);
      if (workgroups > device.limits.maxComputeWorkgroupsPerDimension) {
        throw new RangeError(
          `${numbers.get(step.threads).toLocaleString("en")} threads are too many for one dispatch.`,
        );
      }
      const pass = encoder.beginComputePass({ label: `gsnb ${step.module}` });
      pass.setPipeline(pipeline);
      for (const [group, bound] of groups.entries()) pass.setBindGroup(group, bound);
      pass.dispatchWorkgroups(workgroups);
      pass.end();
    }
    const buffer = (/** @type {string} */ name) => /** @type {GPUBuffer} */ (resource(name));
    return { numbers, buffer, release: () => this.pool.giveBack(leases) };
  }

  /** @param {string} name */
  #pipeline(name) {
    if (!this.#pipelines[name]) {
      const { stage, layout } = compile(this.device, this.schedule.modules[name]);
      this.#pipelines[name] = this.device.createComputePipeline({ layout, compute: stage });
    }
    return this.#pipelines[name];
  }
}
