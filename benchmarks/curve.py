"""Wrong counts against review share, as a small SVG."""

from math import ceil

WIDTH, HEIGHT = 560, 320
LEFT, RIGHT, TOP, BOTTOM = 56, 540, 36, 272
COLOURS = ("#1f5fbf", "#c2570c", "#2b8a3e")
TICKS = 5
Point = tuple[float, float]  # percent reviewed, wrong in 10,000


def curve_svg(curves: dict[str, tuple[list[Point], Point]]) -> str:
    """Each curve is its points, and the point of the default settings."""
    everything = [point for points, default in curves.values() for point in (*points, default)]
    step_x, step_y = (max(1, ceil(max(values) / TICKS)) for values in zip(*everything, strict=True))

    def at(point: Point) -> Point:
        across, up = point[0] / step_x / TICKS, point[1] / step_y / TICKS
        return round(LEFT + across * (RIGHT - LEFT), 1), round(BOTTOM - up * (BOTTOM - TOP), 1)

    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>']
    for tick in range(TICKS + 1):
        x, y = at((tick * step_x, tick * step_y))
        parts.append(f'<path d="M{x} {TOP}V{BOTTOM}M{LEFT} {y}H{RIGHT}" stroke="#ddd"/>')
        parts.append(f'<text x="{x}" y="{BOTTOM + 18}" text-anchor="middle">{tick * step_x}%</text>')
        parts.append(f'<text x="{LEFT - 8}" y="{y + 4}" text-anchor="end">{tick * step_y}</text>')
    parts.append(f'<text x="{LEFT}" y="{TOP - 14}">Wrong in 10,000 marks (a dot is the default threshold)</text>')
    parts.append(f'<text x="{RIGHT}" y="{HEIGHT - 10}" text-anchor="end">Sent to review</text>')
    for index, (name, (points, default)) in enumerate(curves.items()):
        colour, (x, y) = COLOURS[index], at(default)
        line = " ".join("{},{}".format(*at(point)) for point in points)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts.append(f'<circle cx="{x}" cy="{y}" r="4.5" fill="{colour}"/>')
        parts.append(
            f'<text x="{RIGHT - 8}" y="{TOP + 18 * index + 20}" text-anchor="end" fill="{colour}">{name}</text>'
        )
    size = f'width="{WIDTH}" height="{HEIGHT}" font-family="sans-serif" font-size="13"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>\n"])
