// Buffers, and tables: the integer storage textures that kernels read as arrays.

const TABLE_WIDTH = 8192;
/** @type {Record<string, number>} */
const TEXEL_BYTES = { r32uint: 4, rgba16uint: 8, rgba32uint: 16 };

/** A buffer that serves any step, and any draw. @param {GPUDevice} device @param {number} size */
export function createBuffer(device, size) {
  const { STORAGE, UNIFORM, VERTEX, INDEX, INDIRECT, COPY_SRC, COPY_DST } = GPUBufferUsage;
  checkSize(size, Math.min(device.limits.maxStorageBufferBindingSize, device.limits.maxBufferSize));
  return device.createBuffer({ size, usage: STORAGE | UNIFORM | VERTEX | INDEX | INDIRECT | COPY_SRC | COPY_DST });
}

/** @param {GPUDevice} device @param {ArrayBufferView<ArrayBuffer> | number[]} data Numbers are 32-bit words. */
export function bufferWith(device, data) {
  const view = Array.isArray(data) ? new Uint32Array(data) : data;
  const buffer = createBuffer(device, view.byteLength || 16);
  device.queue.writeBuffer(buffer, 0, view);
  return buffer;
}

/** The arguments of an indexed draw, and then those of a draw that makes a quad of each primitive.
 * @param {GPUDevice} device @param {number} indices @param {number} primitives */
export function drawArguments(device, indices, primitives) {
  return bufferWith(device, [indices, 1, 0, 0, 0, 6 * primitives, 1, 0, 0]);
}

/** The first words of a buffer, after all that has been submitted.
 * @param {GPUDevice} device @param {GPUBuffer} buffer @param {number} count */
export async function readWords(device, buffer, count) {
  const staging = device.createBuffer({ size: 4 * count, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  submit(device, (encoder) => encoder.copyBufferToBuffer(buffer, 0, staging, 0, 4 * count));
  await staging.mapAsync(GPUMapMode.READ);
  const words = new Uint32Array(staging.getMappedRange().slice(0));
  staging.destroy();
  return words;
}

/** @template T @param {GPUDevice} device @param {(encoder: GPUCommandEncoder) => T} record */
export function submit(device, record) {
  const encoder = device.createCommandEncoder();
  const result = record(encoder);
  device.queue.submit([encoder.finish()]);
  return result;
}

/** @param {GPUDevice} device @param {GPUBindGroupLayout} layout @param {GPUBindGroupLayoutEntry[]} entries
 * @param {(entry: GPUBindGroupLayoutEntry, place: number) => GPUBuffer | GPUTexture | GPUTextureView | GPUSampler} find */
export function bindGroup(device, layout, entries, find) {
  const bound = entries.map((entry, place) => {
    const found = find(entry, place);
    const viewed = found instanceof GPUTexture ? found.createView() : found;
    return { binding: entry.binding, resource: viewed instanceof GPUBuffer ? { buffer: viewed } : viewed };
  });
  return device.createBindGroup({ layout, entries: bound });
}

/** What a pipeline needs of a module. @param {GPUDevice} device @param {Module} module */
export function compile(device, { code, layouts, constants }) {
  const bindGroupLayouts = layouts.map((entries) => device.createBindGroupLayout({ entries }));
  const stage = { module: device.createShaderModule({ code }), constants };
  return { stage, layout: device.createPipelineLayout({ bindGroupLayouts }) };
}

/** @param {GPUCommandEncoder} encoder @param {GPUBuffer} buffer @param {GPUTexture} texture */
export function fillTable(encoder, buffer, texture) {
  const bytesPerRow = TABLE_WIDTH * TEXEL_BYTES[texture.format];
  const rows = Math.floor(buffer.size / bytesPerRow);
  const rest = Math.floor((buffer.size % bytesPerRow) / TEXEL_BYTES[texture.format]);
  if (rows) encoder.copyBufferToTexture({ buffer, bytesPerRow }, { texture }, [TABLE_WIDTH, rows]);
  if (rest)
    encoder.copyBufferToTexture({ buffer, offset: rows * bytesPerRow }, { texture, origin: [0, rows] }, [rest, 1]);
}

/** @param {number} size @param {number} most */
function checkSize(size, most) {
  const spelt = (/** @type {number} */ bytes) => `${Math.ceil(bytes / 2 ** 20).toLocaleString("en")} MiB`;
  if (size > most) throw new RangeError(`This needs a buffer of ${spelt(size)}, but the GPU allows ${spelt(most)}.`);
}

/** @typedef {{ resource: GPUBuffer | GPUTexture, size: number }} Lease */

/** Keeps one spare resource under each name. */
export class Pool {
  /** @type {Map<string, Lease>} */
  #spare = new Map();

  /** @param {GPUDevice} device */
  constructor(device) {
    this.device = device;
  }

  /** A table if there is a format, or else a buffer. @param {string} name @param {number} size
   * @param {GPUTextureFormat} [format] @returns {Lease} */
  take(name, size, format) {
    const spare = this.#spare.get(name);
    this.#spare.delete(name);
    if (spare && size <= spare.size && spare.size <= 2 * size) return spare;
    spare?.resource.destroy();
    if (!format) return { resource: createBuffer(this.device, 16 * Math.ceil(size / 16 || 1)), size };
    checkSize(size, TABLE_WIDTH * TABLE_WIDTH * TEXEL_BYTES[format]);
    const texels = Math.ceil(size / TEXEL_BYTES[format] || 1);
    const usage = GPUTextureUsage.STORAGE_BINDING | GPUTextureUsage.COPY_DST;
    const extent = [Math.min(texels, TABLE_WIDTH), Math.ceil(texels / TABLE_WIDTH)];
    return { resource: this.device.createTexture({ size: extent, format, usage }), size };
  }

  /** @param {Map<string, Lease>} leases */
  giveBack(leases) {
    for (const [name, lease] of leases) {
      this.#spare.get(name)?.resource.destroy();
      this.#spare.set(name, lease);
    }
    leases.clear();
  }
}
