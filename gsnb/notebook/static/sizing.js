// A figure has the size that its code or a drag of its corner gave it. Where there is less room the browser scales the
// picture down, and the kernel is told nothing of that.

function fitToRoom (view, model) {
  const box = view.sizeElement
  const { setCssWidth, setCssHeight, onEvent } = view
  const chosenSize = () => {
    const sides = [model.get('css_width'), model.get('css_height')]
    return sides.every((side) => side.endsWith('px')) ? sides.map(parseFloat) : null
  }
  // jupyter_rfb's corner sets a height in pixels.
  const isFitted = () => box.style.height === 'auto'

  const fit = () => {
    const size = chosenSize()
    setCssWidth.call(view, model.get('css_width'))
    setCssHeight.call(view, size ? 'auto' : model.get('css_height'))
    box.style.aspectRatio = size?.join(' / ') ?? ''
  }
  view.setCssWidth = view.setCssHeight = fit

  view.onEvent = (event) => {
    if (isFitted() && event.type === 'resize' && event.width * event.height > 0) {
      [event.width, event.height] = chosenSize()
    } else if (isFitted() && 'x' in event && box.offsetWidth) {
      const scale = chosenSize()[0] / box.offsetWidth
      event.x *= scale
      event.y *= scale
    }
    onEvent.call(view, event)
  }

  box.addEventListener('lostpointercapture', ({ target }) => {
    if (isFitted() || !target.matches('.renderview-resizer')) return
    const { offsetWidth: width, offsetHeight: height } = box
    model.set({ css_width: `${width}px`, css_height: `${height}px` })
    model.save_changes()
    fit()
    view.onEvent({ type: 'resize', width, height, ratio: window.devicePixelRatio })
  })
}
