"""The pieces of a report's HTML. Whatever text they are given stays text."""

import base64
from html import escape
from importlib import resources

import pandas as pd
from matplotlib.figure import Figure

from spamglove.evaluation.plots import image

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def page(title: str, body: list[str]) -> str:
    """A page that loads nothing and runs no script."""
    style = resources.files(__package__).joinpath("report.css").read_text("utf-8")
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8">{element("title", title)}'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f'<meta name="viewport" content="width=device-width"><style>{style}</style>'
        f"<main>{element('h1', title)}{''.join(body)}</main></html>"
    )


def element(tag: str, text: object, style: str = "") -> str:
    """An element that holds only text."""
    attribute = f' class="{style}"' if style else ""
    return f"<{tag}{attribute}>{escape(str(text))}</{tag}>"


def table(cells: pd.DataFrame, style: str = "", marked: int | None = None) -> str:
    """A table, with the row at the position `marked` set off."""
    head = "".join(element("th", name) for name in cells.columns)
    body = "".join(
        ('<tr class="marked">' if position == marked else "<tr>")
        + "".join(element("td", cell) for cell in cells_of_row)
        + "</tr>"
        for position, cells_of_row in enumerate(cells.itertuples(index=False))
    )
    return f'<div class="scroll {style}"><table><thead><tr>{head}<tbody>{body}</table></div>'


def figures(shown: list[Figure]) -> str:
    """Pictures side by side."""
    return f'<div class="row">{"".join(map(_picture, shown))}</div>'


def _picture(figure: Figure) -> str:
    title = escape(figure.axes[0].get_title("left"))
    data = base64.b64encode(image(figure, "png")).decode()
    return f'<img alt="{title}" src="data:image/png;base64,{data}">'
