// The one WebGPU device that all the figures of a page share, in turns.

const WANTED_LIMITS = /** @type {const} */ ([
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
  "maxTextureDimension2D",
]);

// Each widget of a notebook gets its own copy of this script, so what they share is kept on the window.
const GPU_KEY = Symbol.for("gsnb.gpu");
if (!Reflect.has(window, GPU_KEY)) Reflect.set(window, GPU_KEY, { lastTurn: Promise.resolve() });
/** @type {{ device?: Promise<GPUDevice>, lastTurn: Promise<unknown> }} */
const shared = Reflect.get(window, GPU_KEY);

async function openDevice() {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) {
    const lack = isSecureContext ? "has no WebGPU" : "allows WebGPU only over https";
    throw new Error(
      `This is a still picture, because this browser ${navigator.gpu ? "found no GPU for WebGPU" : lack}.`,
    );
  }
  const device = await adapter.requestDevice({
    requiredFeatures: adapter.features.has("float32-filterable") ? ["float32-filterable"] : [],
    requiredLimits: Object.fromEntries(WANTED_LIMITS.map((name) => [name, adapter.limits[name]])),
  });
  device.lost.then(() => {
    shared.device = undefined;
  });
  return device;
}

/** Returns what ends the watch, and rejects if the device has refused any work since. @param {GPUDevice} device */
function watchForRefusals(device) {
  device.pushErrorScope("validation");
  device.pushErrorScope("out-of-memory");
  return async () => {
    const [lack, fault] = await Promise.all([device.popErrorScope(), device.popErrorScope()]);
    if (lack) throw new Error("The GPU has too little memory for this.");
    if (fault) throw new Error(`This browser's GPU cannot run the figure. ${fault.message}`);
  };
}

/** The device's error scopes are a stack, so no other work runs meanwhile. `work` calls `check` after its last submit,
 * to ask whether anything was refused. It can wait for that beside its own reads, since each wait may take a frame.
 * @template T @param {(device: GPUDevice, check: () => Promise<void>) => Promise<T>} work @returns {Promise<T>} */
export function onDevice(work) {
  const turn = shared.lastTurn.then(async () => {
    shared.device ??= openDevice();
    // A GPU that is starting again after a loss may refuse once, so the next turn asks anew.
    const device = await shared.device.catch((error) => {
      shared.device = undefined;
      throw error;
    });
    let endWatch = watchForRefusals(device);
    const result = work(device, () => {
      const verdict = endWatch();
      endWatch = watchForRefusals(device);
      return verdict;
    });
    const [{ status }] = await Promise.allSettled([result]);
    const verdict = endWatch();
    // A refusal explains a failure better than whatever followed from it.
    if (status === "rejected") await verdict;
    else verdict.catch(() => {});
    return result;
  });
  shared.lastTurn = Promise.allSettled([turn]).then(() => {});
  return turn;
}
