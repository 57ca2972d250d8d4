"""A study's texts, from Markdown to HTML. Raw HTML stays text."""

import hashlib
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

MAX_IMAGE_BYTES = 10 * 2**20
IMAGE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".svg": "image/svg+xml",
}


class Markup:
    """`images` holds those that the texts show, which are the only files of the user's that the server gives out."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.images = folder, dict[str, bytes]()
        # An indented paragraph in a TOML string is not meant as code.
        self._markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("code")

    def html(self, text: str) -> str:
        tokens = self._markdown.parse(text)
        for token in (child for each in tokens for child in each.children or []):
            if token.type == "image":
                token.attrSet("src", f"images/{self._add_image(str(token.attrGet('src')))}")
            elif token.type == "link_open":  # following it must not close the study
                token.attrSet("target", "_blank")
                token.attrSet("rel", "noopener")
        return self._markdown.renderer.render(tokens, self._markdown.options, {})

    def _add_image(self, address: str) -> str:
        if urlsplit(address).netloc:
            raise ValueError(
                f"The image {address} would tell another site who takes part. Save it beside the study file."
            )
        path = self.folder / unquote(address)
        if path.suffix.lower() not in IMAGE_TYPES or not path.is_file():
            raise ValueError(f"There is no image ({', '.join(IMAGE_TYPES)}) at {path}.")
        if path.stat().st_size > MAX_IMAGE_BYTES:
            raise ValueError(f"{path} is larger than the limit of {MAX_IMAGE_BYTES // 2**20} MB.")
        content = path.read_bytes()
        name = hashlib.sha256(content).hexdigest()[:16] + path.suffix.lower()  # its own name could give the arm away
        self.images[name] = content
        return name
