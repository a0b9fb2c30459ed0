/* global copyOnRequest dropLeftStills hideStills keepCanvasAsStill keepStills overlayImage playWidget sendMovesBeforeCells takeTypedNumbers */

// Appended to gsnb/web/player/widget.js: the view around the player, and its place in the notebook.

const PLAYER_HTML = `<div class="gsnb-player">
  <canvas tabindex="0" role="img" aria-label="Interactive 3-D figure" data-jp-suppress-context-menu></canvas>
  <img alt="A still picture of the figure">
</div>
<div class="gsnb-player-messages" role="alert"></div>`

// The views that are in sight.
const seen = new Set()
let isClosed = false

function initialize ({ model }) {
  copyOnRequest(model)
  const releaseStills = keepStills(model)
  return () => {
    isClosed = true
    releaseStills()
  }
}

// A slider reports only the end of a drag until the kernel has heard that it is drawn, and the kernel may be busy.
function followFromTheStart (model, options) {
  document.addEventListener('pointerdown', async ({ target }) => {
    const input = model.get('figure').inputs?.find((each) => each.is_continuous && target.closest?.(`.gsnb-model-${each.model}`))
    if (input) (await model.widget_manager.get_model(input.model)).set('continuous_update', true, { silent: true })
  }, options)
}

function render ({ model, el }) {
  el.innerHTML = PLAYER_HTML
  el.classList.add('gsnb-player-view')
  const [box, messages] = el.children
  const [canvas, image] = box.children
  const ending = new AbortController()
  const { signal } = ending
  const player = playWidget(model, canvas, messages, signal)
  const tell = (name, value) => {
    if (isClosed || model.get(name) === value) return
    model.set(name, value)
    model.save_changes()
  }

  const fit = () => {
    if (!model.get('picture')) return
    const [width, height] = model.get('figure').size
    Object.assign(box.style, { width: `${width}px`, height: '', aspectRatio: `${width} / ${height}` })
    image.src = model.get('picture')
    hideStills(box, model.get('still_mark'))
  }
  model.on('change:figure change:picture', fit)
  fit()

  // The browser's own corner sets a height.
  box.addEventListener('pointerup', ({ target }) => {
    if (target === box && box.style.height) model.send({ type: 'resize', width: box.offsetWidth, height: box.offsetHeight, ratio: 1 })
  })

  const keep = keepCanvasAsStill(model, canvas, signal)
  player.addEventListener('shown', async () => {
    image.hidden = player.hasDrawn
    tell('cannot_draw', !player.hasDrawn)
    tell('fault', messages.textContent)
    if (player.hasDrawn) keep(model.get('figure').size, player.overlay.isConnected && await overlayImage(player.overlay))
  }, { signal })

  const sight = new IntersectionObserver((entries) => {
    seen[entries.at(-1).isIntersecting ? 'add' : 'delete'](box)
    tell('visible', seen.size > 0)
  })
  sight.observe(box)
  takeTypedNumbers(model.widget_manager, (target) => target.closest('.gsnb-viewer')?.contains(box), { capture: true, signal })
  followFromTheStart(model, { capture: true, signal })
  dropLeftStills(model)
  sendMovesBeforeCells(model)
  model.send({ type: 'attach' })

  return () => {
    ending.abort()
    sight.disconnect()
    seen.delete(box)
    tell('visible', seen.size > 0)
    dropLeftStills(model)
  }
}

export default { initialize, render }
