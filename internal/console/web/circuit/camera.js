// Pans and zooms a drawing: by dragging, the wheel, two fingers or keys.

/**
 * @param {HTMLElement} stage the window on the drawing
 * @param {HTMLElement} world the drawing
 * @param {AbortSignal} signal
 */
export function camera(stage, world, signal) {
  let [x, y, scale] = [0, 0, 1];
  // Until the reader moves it, the drawing follows the size of the window.
  let moved = false;

  function show() {
    world.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${scale})`;
    world.classList.toggle("far", scale < 0.72);
  }

  /** A drawing that would be smaller than `least` is shown from its beginning instead. */
  function fit(least = 0.05) {
    const [room, drawn] = [[stage.clientWidth, stage.clientHeight], [world.offsetWidth, world.offsetHeight]];
    scale = Math.max(Math.min(room[0] / drawn[0], room[1] / drawn[1], 1.25), Math.min(least, 1));
    [x, y] = [0, 1].map((i) => Math.max((room[i] - drawn[i] * scale) / 2, 0));
    moved = false;
    show();
  }

  const follow = () => moved || fit(stage.clientWidth < 640 ? Math.max(Math.min(stage.clientWidth / world.offsetWidth, 0.9), 0.5) : 0.45);

  /** @param {number} dx @param {number} dy */
  function pan(dx, dy) {
    [x, y, moved] = [x + dx, y + dy, true];
    show();
  }

  /** Zooms about a point of the stage. @param {number} factor */
  function zoom(factor, aboutX = stage.clientWidth / 2, aboutY = stage.clientHeight / 2) {
    const by = Math.min(Math.max(scale * factor, 0.05), 2.5) / scale;
    scale *= by;
    pan((aboutX - x) * (1 - by), (aboutY - y) * (1 - by));
  }

  /** @param {Element} element */
  function reveal(element) {
    const [room, box] = [stage.getBoundingClientRect(), element.getBoundingClientRect()];
    const dx = Math.max(room.left + 8 - box.left, 0) + Math.min(room.right - 8 - box.right, 0);
    const dy = Math.max(room.top + 8 - box.top, 0) + Math.min(room.bottom - 8 - box.bottom, 0);
    if (dx || dy) pan(dx, dy);
  }

  /** @type {(factor: number, at: MouseEvent) => void} */
  function zoomAt(factor, at) {
    const room = stage.getBoundingClientRect();
    zoom(factor, at.clientX - room.left, at.clientY - room.top);
  }

  /** @type {Map<number, PointerEvent>} */
  const pointers = new Map();
  /** @type {(a: MouseEvent, b: MouseEvent) => number} */
  const distance = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
  stage.addEventListener("pointerdown", (event) => event.button === 0 && pointers.set(event.pointerId, event));
  for (const end of /** @type {const} */ (["pointerup", "pointercancel"])) addEventListener(end, (event) => pointers.delete(event.pointerId), { signal });
  stage.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    // A hand that shakes a little still clicks.
    if (!last || (!stage.hasPointerCapture(event.pointerId) && distance(last, event) < 5)) return;
    stage.setPointerCapture(event.pointerId);
    const other = [...pointers.values()].find((p) => p !== last);
    if (other) zoomAt(distance(event, other) / (distance(last, other) || 1), other);
    else pan(event.clientX - last.clientX, event.clientY - last.clientY);
    pointers.set(event.pointerId, event);
  });
  stage.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoomAt(Math.exp(-Math.max(Math.min(event.deltaY * (event.ctrlKey ? 5 : 1), 100), -100) / 500), event);
  }, { passive: false });

  /** @type {Record<string, (() => void) | undefined>} */
  const keys = {
    "+": () => zoom(1.25), "=": () => zoom(1.25), "-": () => zoom(0.8), 0: () => fit(),
    ArrowLeft: () => pan(80, 0), ArrowRight: () => pan(-80, 0), ArrowUp: () => pan(0, 80), ArrowDown: () => pan(0, -80),
  };
  addEventListener("keydown", (event) => {
    const elsewhere = event.target instanceof Element && event.target.closest("input, dialog, aside");
    if (!elsewhere && !event.ctrlKey && !event.metaKey && !event.altKey) keys[event.key]?.();
  }, { signal });

  return { fit, follow, zoom, reveal };
}
