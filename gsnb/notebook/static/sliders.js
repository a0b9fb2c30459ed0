// A number typed into a slider's readout is taken as it is, and not snapped to the step. See sliders.py.

function takeTypedNumbers (manager, isOurs, options) {
  let slider = null
  document.addEventListener('focusin', async ({ target }) => {
    slider = null
    const id = target.matches?.('.widget-readout') && isOurs(target) && target.parentElement.className.match(/gsnb-model-(\w+)/)
    if (id) slider = await manager.get_model(id[1])
  }, options)
  document.addEventListener('keydown', ({ key }) => {
    const typedInto = slider
    if (key !== 'Enter' || !typedInto?.get('continuous_update')) return
    // A change event would put the old number back in the readout.
    typedInto.set('continuous_update', false, { silent: true })
    setTimeout(() => typedInto.set('continuous_update', true, { silent: true }))
  }, options)
}
