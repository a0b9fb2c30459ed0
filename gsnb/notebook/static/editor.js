// A text area over a coloured copy of its own text. Source only ever becomes text nodes, never markup.

const PAUSE_MS = 300
const INDENT = '    '
const TOKEN = new RegExp(
  [
    String.raw`(?<comment>\/\/.*|\/\*[^]*?(?:\*\/|$(?![^])))`,
    String.raw`(?<directive>^[ \t]*#[ \t]*\w+|@\w+)`,
    String.raw`(?<number>\b\d[\w.]*|\.\d\w*)`,
    String.raw`(?<keyword>\b(?:break|case|const|continue|default|discard|do|else|false|flat|fn|for|if|in|inout|layout|let|out|return|struct|switch|true|uniform|var|while)\b)`,
    String.raw`(?<type>\b(?:void|(?:bool|u?int|float|half)(?:\d(?:x\d)?)?|[biu]?vec\d[fiu]?|mat\d(?:x\d)?f?|[fiu]32|[iu]?sampler\w*)\b)`,
    String.raw`(?<builtin>\b(?:gl_\w+|SV_\w+|[Ee]mitVertex|EndPrimitive)\b)`,
    String.raw`\w+|[^]`
  ].join('|'),
  'gm'
)

function element (tag, className, parent) {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }))
}

function colour (source, errorLine, target) {
  target.replaceChildren()
  const newLine = () => element('div', target.children.length + 1 === errorLine ? 'gsnb-faulty' : '', target)
  let line = newLine()
  for (const match of source.matchAll(TOKEN)) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name])
    match[0].split('\n').forEach((text, index) => {
      if (index) line = newLine()
      if (kind) element('span', `gsnb-${kind}`, line).textContent = text
      else line.append(text)
    })
  }
  target.normalize()
}

function render ({ model, el }) {
  el.classList.add('gsnb-editor')
  const tabs = element('div', 'gsnb-tabs', el)
  const sheet = element('div', 'gsnb-sheet', element('div', 'gsnb-scroller', el))
  const coloured = element('div', 'gsnb-coloured', sheet)
  const input = element('textarea', '', sheet)
  const message = element('pre', 'gsnb-editor-error', el)
  Object.assign(input, { spellcheck: false, wrap: 'off', autocapitalize: 'off', ariaLabel: 'Shader source' })
  // Keeps JupyterLab's shortcuts, undo among them, away from the text.
  el.dataset.lmSuppressShortcuts = 'true'

  let stage = Object.keys(model.get('sources'))[0]
  let timer = null

  const send = () => {
    if (timer === null) return
    clearTimeout(timer)
    timer = null
    model.set('sources', { ...model.get('sources'), [stage]: input.value })
    model.save_changes()
  }

  const repaint = () => {
    const { text, stage: faultyStage, line } = model.get('fault')
    colour(input.value, faultyStage === stage && timer === null ? line : null, coloured)
    message.textContent = text ?? ''
  }

  const load = () => {
    const sources = model.get('sources')
    if (timer === null && input.value !== sources[stage]) input.value = sources[stage]
    tabs.replaceChildren()
    for (const name of Object.keys(sources)) {
      const tab = element('button', name === stage ? 'gsnb-current' : '', tabs)
      tab.textContent = name
      tab.onclick = () => {
        send()
        stage = name
        load()
      }
    }
    repaint()
  }

  input.oninput = () => {
    clearTimeout(timer)
    timer = setTimeout(send, PAUSE_MS)
    repaint()
  }

  input.onkeydown = (event) => {
    const lineStart = input.value.slice(0, input.selectionStart).split('\n').at(-1)
    const plain = !(event.shiftKey || event.ctrlKey || event.metaKey || event.isComposing)
    // insertText keeps the browser's undo history.
    if (event.key === 'Tab' && plain) document.execCommand('insertText', false, INDENT)
    else if (event.key === 'Enter' && plain) {
      const indent = lineStart.match(/^\s*/)[0] + (lineStart.trimEnd().endsWith('{') ? INDENT : '')
      document.execCommand('insertText', false, `\n${indent}`)
    } else if (event.key === 'Enter' && !event.isComposing) send()
    else if (event.key === 'Escape') input.blur()
    else return
    event.preventDefault()
  }

  model.on('change:sources', load)
  model.on('change:fault', repaint)
  load()
  return () => clearTimeout(timer)
}

export default { render }
