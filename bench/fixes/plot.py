"""Draws the speed-ups in the output of the benchmark, or in a page that quotes it, as SVG."""

import argparse
from html import escape
from pathlib import Path

SHAPES = ["One element per thread", "Grid-stride loop", "Sum of a row per block",
          "Operand for each channel", "Adjacent elements", "Sum of a short row"]
COLOURS = {"double": "#8c959f", "float": "#0969da", "half": "#1a7f37", "int8": "#bc4c00"}
LEFT, TOP, WIDTH, BAR, GAP, PER_FACTOR = 190, 56, 790, 14, 14, 48
SPEED_UP_COLUMN = 3


def speed_ups(table: str) -> dict[tuple[str, str], float]:
    rows = [[cell.strip() for cell in line.strip("|").split("|")] for line in table.splitlines()]
    return {(row[0], row[1]): float(row[SPEED_UP_COLUMN]) for row in rows
            if len(row) > SPEED_UP_COLUMN and row[0] in SHAPES and row[1] in COLOURS}


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{escape(words)}</text>'


def draw(measured: dict[tuple[str, str], float]) -> str:
    group = BAR * len(COLOURS) + GAP
    height = TOP + group * len(SHAPES)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}"'
             f' width="{WIDTH}" font-family="sans-serif" font-size="13">',
             '<rect width="100%" height="100%" fill="white"/>',
             text(12, 22, "Speed-up of the fixed kernel over the scalar one, on 2^28 elements"),
             f'<path d="M{LEFT + PER_FACTOR} {TOP - 8}V{height - 6}" stroke="#d0d7de"/>',
             text(LEFT + PER_FACTOR, TOP - 12, "1x", "middle")]
    for number, shape in enumerate(SHAPES):
        top = TOP + group * number
        parts.append(text(LEFT - 10, top + group // 2 - 3, shape, "end"))
        for lane, (element, colour) in enumerate(COLOURS.items()):
            factor, y = measured[shape, element], top + BAR * lane
            length = round(factor * PER_FACTOR)
            parts.append(f'<rect x="{LEFT}" y="{y}" width="{length}" height="{BAR - 2}"'
                         f' fill="{colour}"/>')
            parts.append(text(LEFT + length + 5, y + BAR - 3, f"{factor:.1f}x {element}"))
    return "\n".join([*parts, "</svg>"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    measured = speed_ups(parser.parse_args().table.read_text(encoding="utf-8"))
    if len(measured) != len(SHAPES) * len(COLOURS):
        parser.error("the file lacks rows of the benchmark's table")
    print(draw(measured))


if __name__ == "__main__":
    main()
