/* global codeCells notebookContext */

// Keeps a notebook's stills up to date, and its widgets out of the saved file. stills.py describes the mark.

const WIDGET_VIEW = 'application/vnd.jupyter.widget-view+json'
const JPEG = 'image/jpeg'
const JFIF_BYTES = 20
// Each widget gets its own copy of this script, so what they share is kept on the document.
const NEWEST_FRAMES = Symbol.for('gsnb.newestFrames')

const widgetOf = (output) => output.metadata?.gsnb?.version === 1 && output.metadata.gsnb.widget
const isForSaving = (output) => !output.metadata?.gsnb?.unsaved
const isStill = (output, mark) => output.data?.[JPEG]?.startsWith?.(mark)
const withoutWidget = ({ metadata }) => ({ output_type: 'display_data', data: { 'text/plain': '' }, metadata })

// `change` gives an output's replacement, or nothing.
function changeOutputs (context, change) {
  for (const { outputs } of codeCells(context)) {
    for (let index = 0; index < outputs.length; index++) {
      const changed = change(outputs.get(index).toJSON())
      if (changed) outputs.set(index, changed)
    }
  }
}

// The same, for changes that make no difference to the saved file.
function changeLooks (context, change) {
  const { dirty } = context.model
  changeOutputs(context, change)
  context.model.dirty = dirty
}

function asSaved (output, newestFrames) {
  if (widgetOf(output)) return withoutWidget(output)
  for (const [mark, { buffers, width }] of newestFrames) {
    if (!isStill(output, mark)) continue
    const bytes = new Uint8Array(buffers[0].buffer, buffers[0].byteOffset, buffers[0].byteLength).subarray(JFIF_BYTES)
    const jpeg = mark + btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''))
    return { ...output, data: { ...output.data, [JPEG]: jpeg }, metadata: { [JPEG]: { width } } }
  }
  return output
}

async function reviveWidgets (context, manager) {
  const outputs = codeCells(context).flatMap((cell) => cell.outputs.toJSON())
  const ids = outputs.filter((output) => !output.data?.[WIDGET_VIEW]).map(widgetOf).filter((id) => manager.has_model(id))
  const models = await Promise.all(ids.map((id) => manager.get_model(id)))
  const live = new Set(ids.filter((_, index) => models[index].comm_live))
  if (!live.size) return
  changeLooks(context, (output) => {
    const view = { version_major: 2, version_minor: 0, model_id: widgetOf(output) }
    return live.has(view.model_id) && !output.data[WIDGET_VIEW] && { ...output, data: { ...output.data, [WIDGET_VIEW]: view } }
  })
}

// JupyterLab shows an error for a saved widget whose kernel has gone, and never falls back on a picture. So a figure's
// widget is saved as an empty output, and is put back if the page finds the kernel still running.
function watchNotebook (context, manager) {
  const notebook = context.model
  if (notebook[NEWEST_FRAMES]) return notebook[NEWEST_FRAMES]
  const newestFrames = (notebook[NEWEST_FRAMES] = new Map())

  // JupyterLab has no hook between taking the document and writing it.
  const toJSON = notebook.toJSON.bind(notebook)
  notebook.toJSON = () => {
    const json = toJSON()
    const saved = (cell) => cell.outputs ? { ...cell, outputs: cell.outputs.filter(isForSaving).map((each) => asSaved(each, newestFrames)) } : cell
    return { ...json, cells: json.cells.map(saved) }
  }

  const leaveStills = () => {
    changeLooks(context, (output) => {
      const saved = asSaved(output, newestFrames)
      return saved !== output && saved
    })
    newestFrames.clear()
  }
  context.sessionContext.kernelChanged.connect(leaveStills)
  context.sessionContext.statusChanged.connect((_, status) => {
    if (['restarting', 'autorestarting', 'dead'].includes(status)) leaveStills()
  })
  notebook.cells.changed.connect(() => reviveWidgets(context, manager))
  reviveWidgets(context, manager)
  return newestFrames
}

// Returns what to call when the canvas closes.
function keepStills (model) {
  const context = notebookContext(model)
  model.send({ type: 'page', notebook: Boolean(context) })
  if (!context) return () => {}
  // A frame that is newer than its still, as while time plays, takes the still's place in the saved file.
  const newestFrames = watchNotebook(context, model.widget_manager)
  model.on('msg:custom', (message, buffers) => {
    const mark = model.get('still_mark')
    if (message.type === 'framebufferdata') newestFrames.set(mark, { buffers, width: message.width })
    if (message.type !== 'still') return
    newestFrames.delete(mark)
    changeOutputs(context, (output) => isStill(output, mark) && output.data[JPEG] !== message.jpeg &&
      { ...output, data: { ...output.data, [JPEG]: message.jpeg }, metadata: {} })
  })
  return () => newestFrames.delete(model.get('still_mark'))
}

// The rule lies in the figure's own element, so the stills come back when that leaves the page.
function hideStills (element, mark) {
  const style = element.querySelector('style') ?? element.appendChild(document.createElement('style'))
  const rule = `img[src^="data:${JPEG};base64,${mark}"] { display: none !important; }`
  if (style.textContent !== rule) style.textContent = rule
}
