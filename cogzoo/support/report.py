"""Findings as tables and figures, saved as one self-contained HTML page with the pictures beside it."""

import base64
import json
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

from matplotlib.figure import Figure

from cogzoo.support.files import claim, numbered, replacing
from cogzoo.support.plotting import save_figure
from cogzoo.support.rows import Row, cell, plain, scalar_columns

_STYLE = """body{font:16px/1.5 system-ui,sans-serif;max-width:64rem;margin:2rem auto;padding:0 1rem;color:#222}
img{max-width:100%}table{border-collapse:collapse;margin:1rem 0}h2{margin-top:2.2rem}
td,th{padding:.2rem .7rem;border-bottom:1px solid #ddd;text-align:right}.text{text-align:left}"""


@dataclass
class Section:
    title: str
    text: str = ""
    rows: list[Row] = field(default_factory=list)
    figure: Figure | None = None
    name: str = ""  # of the picture's file
    printed: bool = True  # a long table is left to the page and the JSON


@dataclass
class Report:
    title: str
    text: str
    sections: list[Section]

    def rows(self) -> list[Row]:
        return [{"table": section.title} | row for section in self.sections for row in section.rows]

    def save(self, folder: Path, overwrite: bool = False) -> Path:
        """Returns the page's path. If the folder holds a file of the report's, a numbered folder beside it is used."""
        names = ["report.json", *(f"{section.name}.png" for section in self.sections if section.figure)]
        if not overwrite:
            folder = next(
                each
                for each in numbered(folder, is_folder=True)
                if not any((each / name).exists() for name in names) and claim(each / "report.html")
            )
        parts = [f"<h1>{escape(self.title)}</h1><p>{escape(self.text)}</p>"]
        for section in self.sections:
            parts.append(f"<h2>{escape(section.title)}</h2><p>{escape(section.text)}</p>")
            if section.figure:
                save_figure(section.figure, picture := folder / f"{section.name}.png")
                encoded = base64.b64encode(picture.read_bytes()).decode()
                parts.append(f'<img alt="{escape(section.title)}" src="data:image/png;base64,{encoded}">')
            if section.rows:
                parts.append(_table(section.rows))
        head = f'<meta charset="utf-8"><title>{escape(self.title)}</title><style>{_STYLE}</style>'
        with replacing(folder / "report.html") as temporary:
            temporary.write_text(f'<!doctype html><html lang="en">{head}\n' + "\n".join(parts), "utf-8")
        with replacing(folder / "report.json") as temporary:
            temporary.write_text(json.dumps(plain(self.rows()), indent=1))
        return folder / "report.html"


def _table(rows: list[Row]) -> str:
    columns = scalar_columns(rows)

    def line(tag: str, values: list[str]) -> str:
        kinds = (' class="text"' if is_text else "" for is_text in columns.values())
        return "<tr>" + "".join(
            f"<{tag}{kind}>{escape(value)}</{tag}>" for kind, value in zip(kinds, values, strict=True)
        )

    body = "\n".join(line("td", [cell(row.get(name)) for name in columns]) for row in rows)
    return f"<table>{line('th', [name.replace('_', ' ') for name in columns])}\n{body}</table>"
