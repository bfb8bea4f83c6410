"""History as HTML. All of it is escaped here or by the templates; nothing else may make `Markup`."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import pygments
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup, escape
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name

from agent_history_mcp.web import diffs

_WEB_ADDRESS = re.compile(r"https?://[^/\s]", re.IGNORECASE)
_LOOKS_LIKE_MARKDOWN = re.compile(r"^(```|#{2,4} )", re.MULTILINE)
_HEADINGS_BELOW = 2  # a page's own title and its turns come first
_HIGHLIGHTED_CHARS = 6000  # longer code stays plain, since some lexers are slow on odd input
_USUAL_LANGUAGES = ("bash", "python", "typescript", "javascript", "json", "yaml", "go", "rust")
# A transcript chooses only among these, since each further lexer is more code that would run on its text.
_LANGUAGES = {
    *_USUAL_LANGUAGES,
    *("sh", "shell", "zsh", "console", "powershell", "py", "ts", "tsx", "js", "jsx", "yml", "toml", "ini", "sql"),
    *("c", "cpp", "csharp", "cs", "java", "kotlin", "swift", "ruby", "php", "html", "xml", "css", "dockerfile"),
}
_INLINE_CODE = re.compile(r"(?<!`)`([^`\n]{1,300})`(?!`)")
_WORD_START = "(?:(?<![A-Za-z0-9])|(?=[^a-z0-9]))"  # a capital begins a word inside a name
_ENDING = "(?:e?[ds]|e|ing|ures?|(?:at)?ions?|(?<=[A-Z])[A-Z]{1,4}(?![a-z]))?"
_SHORTEST_STEM = 4
_FORMATTER = HtmlFormatter(nowrap=True, classprefix="t-")


def markdown(text: str) -> Markup:
    return Markup(_MARKDOWN.render(text))


def typed(text: str) -> Markup:
    """A person's words stay as they were typed, unless they are plainly Markdown. Pasted logs would lose marks."""
    return markdown(text) if _LOOKS_LIKE_MARKDOWN.search(text) else Markup('<p class="typed">{}</p>').format(text)


def diff(lines: list[diffs.Line]) -> Markup:
    return Markup("".join(f'<span class="line {line.look}">{escape(line.text)}\n</span>' for line in lines))


def marked(text: str, words: Iterable[str]) -> Markup:
    """With each of the words highlighted, also with a usual ending, but not as the middle of another word."""
    longest_first = sorted(filter(None, set(words)), key=len, reverse=True)
    if not longest_first:
        return escape(text)
    choices = (f"(?i:{re.escape(word)}){_ENDING if len(word) >= _SHORTEST_STEM else ''}" for word in longest_first)
    pieces = re.split(f"{_WORD_START}({'|'.join(choices)})(?!(?<=[a-z])[a-z])", text)  # every second one matched
    mark = Markup("<mark>{}</mark>")
    return Markup().join(mark.format(piece) if number % 2 else piece for number, piece in enumerate(pieces))


def sentences(text: str, words: Iterable[str] = ()) -> Markup:
    """A short quotation, with its `code` set apart and the words highlighted."""
    pieces = [marked(piece, words) for piece in _INLINE_CODE.split(text)]  # every second one is code
    code = Markup("<code>{}</code>")
    return Markup().join(code.format(piece) if number % 2 else piece for number, piece in enumerate(pieces))


def sentences_with_link(text: str) -> Markup:
    """A line of a report. If it ends with a web address, as that of a pull request does, that is a link."""
    before, _, last = text.rpartition(" ")
    if not _WEB_ADDRESS.match(last) or last.endswith("…"):
        return sentences(text)
    return Markup("{} {}{}</a>").format(sentences(before), Markup(_link_to(last)), last.partition("//")[2])


def load_usual_languages() -> None:
    for language in _USUAL_LANGUAGES:
        _lexer(language)


def _link_to(address: str) -> str:
    return f'<a href="{escape(address)}" title="{escape(address)}" rel="noreferrer noopener" target="_blank">'


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language)


def _highlight(code: str, language: str, attributes: str) -> str:
    """Given nothing, the library escapes the code by itself."""
    language = language.lower()
    if language in ("diff", "patch"):
        return str(diff(diffs.lines(code)))
    if language not in _LANGUAGES or len(code) > _HIGHLIGHTED_CHARS:
        return ""
    return pygments.highlight(code, _lexer(language), _FORMATTER)


class _Renderer(RendererHTML):
    """Links lead only to the web, images are never loaded, and no attribute is needed that the policy forbids."""

    def link_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        target = str(tokens[idx].attrs["href"])
        if _WEB_ADDRESS.match(target):
            return _link_to(target)
        return f'<span class="reference" title="{escape(target)}">'

    def link_close(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        opening = next(tokens[before] for before in range(idx, -1, -1) if tokens[before].type == "link_open")
        return "</a>" if _WEB_ADDRESS.match(str(opening.attrs["href"])) else "</span>"

    def image(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        named = " ".join(filter(None, [tokens[idx].content, str(tokens[idx].attrs["src"])[:200]]))
        return f'<span class="image">[image, not loaded: {escape(named)}]</span>'

    def heading_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        level = min(int(tokens[idx].tag[1]) + _HEADINGS_BELOW, 6)
        return f"<h{level}>" if tokens[idx].nesting > 0 else f"</h{level}>\n"

    heading_close = heading_open

    def td_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        alignment = str(tokens[idx].attrs.get("style", "")).removeprefix("text-align:")
        return f'<{tokens[idx].tag} class="{escape(alignment)}">'

    th_open = td_open


_OPTIONS = {"html": False, "breaks": True, "highlight": _highlight}
_MARKDOWN = MarkdownIt("commonmark", _OPTIONS, renderer_cls=_Renderer).enable(["table", "strikethrough"])
