// What JupyterLab and Notebook 7 let a widget reach: the document that it is shown in. Other front ends give nothing.

function notebookContext (model) {
  const context = model.widget_manager?.context
  return context?.model?.cells ? context : null
}

function codeCells (context) {
  return [...context.model.cells].filter((cell) => cell.type === 'code')
}
