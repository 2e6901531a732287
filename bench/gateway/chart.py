"""Draws the contenders' medians as four bar charts in one SVG."""
from contenders import OURS, PLAIN
from versus import Figures

# Key, title, subtitle, and the format of a value after dividing it.
PANELS = [
    ("cpu_us", "CPU for each packet", "µs, both gateways, 500 universes; less is better", 1, ".1f"),
    ("loss_free_universes", "Universes without loss", "at 44 Hz; more is better", 1, ",.0f"),
    ("burst_p99_us", "Delay in a burst", "ms, p99, 500 universes; less is better", 1000, ".2f"),
    ("lone_p50_us", "Delay of a lone packet", "µs, median; less is better", 1, ".0f"),
]
WIDTH, HEADING, ROW, LABEL, BAR = 400, 58, 24, 110, 220
COLOURS = {OURS: "#0b6bcb", PLAIN: "#d3d8de"}
PEER_COLOUR = "#7d8793"


def panel(number: int, figures: dict[str, Figures], height: int) -> list[str]:
    key, title, subtitle, divisor, style = PANELS[number]
    values = {name: own[key] / divisor for name, own in figures.items() if own.get(key)}
    lines = [f'<g transform="translate({number % 2 * WIDTH} {number // 2 * height})">',
             f'<text x="16" y="28" font-size="15" font-weight="bold">{title}</text>',
             f'<text x="16" y="46" font-size="12" fill="#57606a">{subtitle}</text>']
    for row, (name, value) in enumerate(values.items()):
        y, length = HEADING + row * ROW, max(1, round(BAR * value / max(values.values())))
        label = "unencrypted" if name == PLAIN else name
        lines += [f'<text x="{LABEL - 8}" y="{y + 14}" text-anchor="end">{label}</text>',
                  f'<rect x="{LABEL}" y="{y}" width="{length}" height="18" '
                  f'fill="{COLOURS.get(name, PEER_COLOUR)}"/>',
                  f'<text x="{LABEL + length + 6}" y="{y + 14}">{value:{style}}</text>']
    return [*lines, "</g>"]


def draw(figures: dict[str, Figures]) -> str:
    height = HEADING + ROW * len(figures) + 10
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{2 * WIDTH}" height="{2 * height}" '
        'font-family="sans-serif" font-size="13" fill="#1f2328">',
        "<title>dmxseal beside encrypted tunnels and plain bridges</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        *(line for number in range(len(PANELS)) for line in panel(number, figures, height)),
        "</svg>\n"])
