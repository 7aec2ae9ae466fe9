"""MkDocs' hooks: which files the site has, and the lines that stand for generated text."""

import re
from collections.abc import Callable
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from pygments.formatters import HtmlFormatter

from scripts.manual.commands import commands
from scripts.manual.settings import settings

ROOT = Path(__file__).resolve().parents[2]
_PATTERNS = (
    *("*.md", "CITATION.cff", "LICENSE", "docs/**/*.*", "hardware/**/*.*"),
    *("examples/**/*.*", "config/**/*.yaml", "config/*.xml", "urdf/*.urdf", "scripts/manual/*.css"),
)
_GENERATORS: dict[str, Callable[..., str]] = {"commands": commands, "settings": settings}
_MARKER = re.compile(r"^<!-- (\w+):? ?(.*?) -->$", re.MULTILINE)


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Give the pages, and the files that they link to, their paths in the repository."""
    paths = (path for pattern in _PATTERNS for path in sorted(ROOT.glob(pattern)))
    ours = [
        File(str(path.relative_to(ROOT)), str(ROOT), config.site_dir, config.use_directory_urls)
        for path in paths
        if path.is_file() and path.suffix != ".pyc"
    ]
    colours = HtmlFormatter().get_style_defs(".highlight")
    ours.append(File.generated(config, "highlight.css", content=colours))
    return Files([*ours, *(file for file in files if file.src_dir != config.docs_dir)])


def on_page_markdown(markdown: str, **_: object) -> str:
    """Replace a line such as `<!-- settings: catcher -->` with what it names."""
    return _MARKER.sub(lambda found: _GENERATORS[found[1]](*found[2].split()), markdown)
