"""Find the text of a page that is too small, or too faint by WCAG AA."""

_FAULTS = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  function luminance(colours) {
    for (const colour of ["white", ...colours]) {
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
    }
    const linear = (level) => (level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((level) => linear(level / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  }
  const behind = (node) => (node ? [...behind(node.parentElement), getComputedStyle(node).backgroundColor] : []);
  const hasText = (node) => [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim());
  const shown = [...document.querySelectorAll("body *")].filter((node) => hasText(node) && node.checkVisibility());
  return shown.flatMap((node) => {
    const { color, fontSize } = getComputedStyle(node);
    const ratio = luminance([...behind(node), color]) / luminance(behind(node));
    const contrast = Math.max(ratio, 1 / ratio);
    return contrast < 4.5 || parseFloat(fontSize) < 12.5 ? [[node.textContent.slice(0, 30), contrast, fontSize]] : [];
  });
}"""


def hard_to_read(page, scheme):
    page.emulate_media(color_scheme=scheme)
    return page.evaluate(_FAULTS)
