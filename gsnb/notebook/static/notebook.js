// What a widget reaches outside its own element: the notebook, the kernel and the clipboard.

// The document that a widget is shown in. Only JupyterLab and Notebook 7 give one.
function notebookContext (model) {
  const context = model.widget_manager?.context
  return context?.model?.cells ? context : null
}

function codeCells (context) {
  return [...context.model.cells].filter((cell) => cell.type === 'code')
}

// The text is also on show, for browsers that refuse.
function copyOnRequest (model) {
  model.on('msg:custom', (message) => {
    if (message.type === 'copy') navigator.clipboard?.writeText(message.text).catch(() => {})
  })
}

// While the kernel is busy, ipywidgets sends a widget's first change and holds back the rest. A cell that is run
// meanwhile would overtake those, and a rerun would close the figure before they came. So they are sent ahead of it.
function sendMovesBeforeCells (model) {
  const kernel = notebookContext(model)?.sessionContext.session?.kernel
  const isWrapped = Symbol.for('gsnb.sendsMovesFirst')
  if (!kernel || kernel[isWrapped]) return
  kernel[isWrapped] = true
  const manager = model.widget_manager
  const requestExecute = kernel.requestExecute.bind(kernel)
  kernel.requestExecute = (...request) => {
    for (const widget of manager._modelsSync?.values() ?? []) {
      if (!widget._msg_buffer) continue
      widget.rememberLastUpdateFor(widget.send_sync_message(widget._msg_buffer, widget._msg_buffer_callbacks))
      widget._msg_buffer = widget._msg_buffer_callbacks = null
    }
    return requestExecute(...request)
  }
}
