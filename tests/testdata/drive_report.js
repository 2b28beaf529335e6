// Appended to a report: uses it as a person would, and writes what happened into the page's title.
(async () => {
  const pause = () => new Promise((resolve) => setTimeout(resolve, 200));
  const spans = () => timelines.map((chart) => chart.scales.x.max - chart.scales.x.min);
  const mouse = (target, type, share) => {
    const box = timelines[0].over.getBoundingClientRect();
    target.dispatchEvent(new MouseEvent(type, { bubbles: true, button: 0, movementX: 1, clientX: box.left + share * box.width, clientY: box.top + 20 }));
  };
  const coloured = (canvas) => {
    const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
    return pixels.some((_, i) => i % 4 === 0 && pixels[i + 3] > 200 && Math.abs(pixels[i] - pixels[i + 2]) > 100);
  };
  await pause();
  const canvases = [...document.querySelectorAll("canvas")], over = timelines[0].over, whole = spans();
  const seen = { charts: canvases.length, drawn: canvases.filter(coloured).length };

  for (const [type, share] of [["mouseenter", 0.25], ["mousemove", 0.25], ["mousedown", 0.25], ["mousemove", 0.5], ["mouseup", 0.5]]) mouse(over, type, share);
  await pause();
  seen.zoomed = spans().every((span, i) => Math.abs(span / whole[i] - 0.25) < 0.02);
  mouse(over, "mousemove", 0.6);
  await pause();
  seen.sharedCursor = timelines.every((chart) => chart.cursor.idx !== null && chart.cursor.idx === timelines[0].cursor.idx);
  mouse(over, "dblclick", 0.6);
  await pause();
  seen.reset = spans().every((span, i) => span === whole[i]);

  seen.workers = [...document.querySelectorAll(".legend button")].map((button) => button.textContent);
  seen.images = document.images.length;
  seen.requests = performance.getEntriesByType("resource").length;
  document.title = encodeURIComponent(JSON.stringify(seen));
})();
