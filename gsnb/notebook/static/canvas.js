/* global RendercanvasAnywidgetModel copyOnRequest dropLeftStills fitToRoom hideStills keepStills sendMovesBeforeCells takeTypedNumbers */

// Appended to jupyter_rfb's front end, whose model class it extends.
{
  const model = RendercanvasAnywidgetModel.prototype
  const { addView, removeView, close, _send_response: confirm, _request_animation_frame: showNextRefresh } = model

  // A frame goes into its <img> as it arrives, which saves up to one screen refresh. A hidden tab still waits for a
  // refresh, and since none comes, the kernel stops animating.
  // The frame keeps jupyter_rfb's blob: address. A data: address loads sooner, but Chromium never frees one.
  model._request_animation_frame = function () {
    // The constructor ends with this call. It is the only one that a model with no view gets.
    this.releaseStills ??= keepStills(this.anymodel)
    if (document.hidden) showNextRefresh.call(this)
    else this._animate()
  }

  // Confirming a frame sets off messages that would hold up the browser while it loads that frame.
  model._send_response = function () {
    this.views.forEach((view) => coverStills(this, view))
    if (this._lastFrame.trusted) return
    const loading = this.views.map((view) => view.viewElement.decode())
    Promise.allSettled(loading).then(() => this._lastFrame && confirm.call(this))
  }

  model.addView = function (view) {
    fitToRoom(view, this.anymodel)
    addView.call(this, view)
    coverStills(this, view)
    dropLeftStills(this.anymodel)
    sendMovesBeforeCells(this.anymodel)
    view.setThrottle(10)
    view.viewElement.alt = 'Interactive 3-D figure'
    view.viewElement.dataset.jpSuppressContextMenu = ''
    this.listening ??= listen(this)
    this.onEvent({ type: 'attach', local: ['localhost', '127.0.0.1', '[::1]'].includes(location.hostname) })
  }

  model.removeView = function (view) {
    removeView.call(this, view)
    dropLeftStills(this.anymodel)
  }

  model.close = function () {
    this.listening?.abort()
    this.releaseStills()
    // The comm has closed already.
    this.onEvent = this.updateVisibility = () => {}
    close.call(this)
  }

  const coverStills = (canvas, view) => {
    if (view.viewElement.src.startsWith('blob:')) hideStills(view.wrapperElement, canvas.anymodel.get('still_mark'))
  }

  // Tells the kernel while a button is held anywhere on the figure, so that it starts no sharpening during a drag.
  const listen = (canvas) => {
    const listening = new AbortController()
    const options = { capture: true, signal: listening.signal }
    let held = false
    const hold = (now) => {
      if (now !== held) canvas.onEvent({ type: 'hold', held: (held = now) })
    }
    const inFigure = (target) => canvas.views.some((view) => target.closest?.('.gsnb-viewer')?.contains(view.viewElement))
    document.addEventListener('pointerdown', (event) => hold(inFigure(event.target)), options)
    document.addEventListener('pointermove', (event) => event.buttons || hold(false), options)
    for (const name of ['pointerup', 'pointercancel']) document.addEventListener(name, () => hold(false), options)
    takeTypedNumbers(canvas.anymodel.widget_manager, inFigure, options)
    copyOnRequest(canvas.anymodel)
    return listening
  }
}
