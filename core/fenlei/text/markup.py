"""Strips HTML. Only known tags count, because `<XON>` is a ticker and `1<2` is arithmetic."""

import html
import re
from functools import lru_cache

# These can stand inside a word, so they leave no gap.
_INLINE = "a|abbr|b|bdi|big|cite|code|del|em|font|i|ins|mark|q|s|small|span|strike|strong|sub|sup|u|wbr"
_BLOCK = (
    "address|article|aside|audio|blockquote|body|br|button|caption|center|col|colgroup|dd|details|div|dl|dt|"
    "embed|figcaption|figure|footer|form|h[1-6]|head|header|hr|html|iframe|img|input|label|li|link|main|meta|"
    "nav|noscript|o:p|object|ol|option|p|param|picture|pre|section|select|source|summary|table|tbody|td|"
    "tfoot|th|thead|time|title|tr|ul|video"
)
# Attributes need an `=`, or `a<b and c>d` would hold a tag. Nothing reads past the next `<`,
# which keeps the time linear.
_ATTRIBUTES = r"""(?:\s[^<>=]*+=(?:"[^"<]*+"|'[^'<]*+'|[^<>])*+|\s*+/?)"""
_MARKUP = re.compile(
    rf"<(?:(?P<inline>/?(?:{_INLINE}){_ATTRIBUTES}>)"
    rf"|/?(?:{_BLOCK}){_ATTRIBUTES}>"
    rf"|(?P<hidden>script|style|svg){_ATTRIBUTES}>(?:(?<=/>)|.*?(?:</(?P=hidden)\s*>|\Z))"
    r"|!--(?:(?!<!--).)*?-->|(?:!doctype|\?xml)\s[^<>]*+>)",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)
_ENTITY = re.compile(r"(&(?:[A-Za-z][A-Za-z0-9]{1,31}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});)")
_unescape = lru_cache(1024)(html.unescape)


def strip_markup(text: str) -> str:
    if "<" in text:
        text = _MARKUP.sub(lambda tag: "" if tag["inline"] else "\n", text)
    if "&" in text:
        pieces = _ENTITY.split(text.replace("&nbsp;", " "))
        pieces[1::2] = map(_unescape, pieces[1::2])
        text = "".join(pieces)
    return text
