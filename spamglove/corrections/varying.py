"""The parts of a message that may vary between its copies: amounts, dates, codes, tracking paths.

Only these are known to be harmless. Any other number or link could be a way to answer or to pay.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from operator import itemgetter

from spamglove.text.numbers import CURRENCIES

# What stands in for a part. No word is spelled so, and NUL is taken out of the text first.
AMOUNT, DATE, CODE, COUNT = "\0amount", "\0date", "\0code", "\0count"
STAND_INS = frozenset([AMOUNT, DATE, CODE, COUNT])

# After one of these, in its sentence, a number is one to call or to pay, whatever it is called.
REACHING_WORDS = frozenset(
    """call calling ring dial phone ph tel mob mobile contact helpline hotline text txt sms reach
    reply send pay transfer deposit wire paybill biller bpay pix till llame llama ligue appelez
    chiama bel anrufen envie envia envoyez hubungi tumawag""".split()
)

_CURRENCY = rf"(?:[$£€¥₹₱₦₽₩₺₫]|{'|'.join(CURRENCIES.split())})"
_FIGURE = r"\d{1,7}(?:,\d{2,3}|\.\d{3}){0,3}(?:[.,]\d\d?)?"
_AMOUNT = (
    rf"{_CURRENCY}\.? ?{_FIGURE}(?:/-)?|{_FIGURE} ?(?:{_CURRENCY}|%|[kmg]b)"
    r"|[nprk]?\d{1,3}(?:,\d{3})*\.\d\d"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_MONTH = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:r?uary|ch|il|e|y|ust|t|(?:t?em|o)ber)?"
)
_DATE = (
    rf"(?:{_DAY}[ -]?{_MONTH}(?:-?\d\d)?|{_MONTH} {_DAY})(?:,?[ -]?\d{{4}})?"
    r"|\d\d?[/.-]\d\d?[/.-]\d{4}|\d{4}[/-]\d\d[/-]\d\d|\d\d?/\d\d?(?:/\d\d)?"
    r"|(?<=on )\d\d[.-]\d\d[.-]\d\d"  # elsewhere it could be a sort code
)
_TIME = r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?|\d\d?(?:\.\d\d)? ?[ap]m"
_PART = re.compile(
    r"(?:(?<!\S)|(?<=[a-z]:)|(?<= [(#\[]))"
    r"(?=[^\s\d.]{0,300}+(?:\d|\.\S|\.? \d))"  # most words are ruled out here, quickly
    r"(?:(?P<link>[^\s.]{0,300}+\.(?:[^\s.]{1,63}+\.){0,9}[^\W\d]\S*)"
    rf"|(?:(?P<amount>{_AMOUNT})"
    rf"|(?P<date>(?:{_DATE})(?:,? (?:{_TIME}))?|(?:{_TIME})(?:-(?:{_TIME}))?)"
    r"|(?P<number>\+?\(?\d(?:(?:[ .-]|\) ?| \()?\d){0,40})"
    r"|(?P<code>[a-z-]{0,20}+\d[a-z\d-]{0,30}))"
    r"(?=[.,!?;:)\]]{0,9}(?!\S))(?! \d))",
    re.IGNORECASE,
)

_CODE_WORD = (
    r"(?:\b(?:[^\W\d]{0,20}code|otp|pin|passcode|password|c[oó]digo|codice|kode?|код)\b"
    r"|验证码|認証コード|인증번호)"
)
_JOINERS = r"(?:[\s:#.：\[-]|\b(?:is|was|no|number|id|es|est|ist|lautet|é)\b|[是为])*"
_ANNOUNCES_CODE = re.compile(
    rf"(?:{_CODE_WORD}(?: (?:for|to|de|para) [^,;:!?]*(?::|\b(?:is|es|est)\b))?{_JOINERS}"
    rf"|\b(?:ref|reference|refno|txn|transaction|utr|tracking)\b{_JOINERS}"
    r"|\b(?:order|booking)\b(?: ?#| (?:no|number|id)\b\W*| ))\Z"
)
_NAMES_AS_CODE = re.compile(
    rf"\]? (?:(?:is|as|es|est|ist|é) [\w' -]{{0,40}}{_CODE_WORD}|to (?:verify|log ?in|sign in))"
)
_CODE_THAT_ROUTES = re.compile(
    r"\b(?:sort|short|bank|branch|swift|area|ussd|merchant|agent|payment|qr|invit[a-z]+|referral)"
    r"\W?(?:code|ref)"
)
# In "your Apple Pay code" no one is asked to pay.
_OWN_CODE = re.compile(rf"\byour (?:(?!to |on |at |via )\w+ ){{1,4}}(?={_CODE_WORD}{_JOINERS}\Z)")
_SENTENCE_START = re.compile(r"(?:.*(?:(?<!\bno)(?<!\bref)(?<!\brs)[.!?]\s|[\n。]))?", re.DOTALL)
_DIGITS_AS_ZERO = str.maketrans("123456789", "0" * 9)
_REACH = 100  # characters
_PHONE_DIGITS = range(9, 12)
_GROUPED_PHONE_DIGITS = range(7, 16)

_LINK = re.compile(r"(?:https?://)?(?:www\.)?([\w.-]+)([/?#].*)?", re.IGNORECASE)
_TRACKED = re.compile(
    r"(\b(?:track[a-z]*|orders?|parcels?|shipments?|delivery|status|bookings?|appointments?)"
    r"(?:/|=|/?\?(?:id|no|num|number|code|ref|tlabels)=)|/t/(?=\w{1,4}\Z))"
    r"(?=[a-z_-]{0,99}\d)[\w-]+(?![^/&?#])",
    re.IGNORECASE | re.ASCII,
)


def masked(text: str, own_hosts: bool) -> str:
    """The text with a stand-in for each part that may vary, and one spelling for links and phones.

    `own_hosts` says that no link is on a host where anyone can have a page.
    """

    def replace(part: re.Match[str]) -> str:
        if part.lastgroup == "link":
            return _link(part[0].rstrip(".,!?;:)"), own_hosts)
        return f" {_stand_in(part) or re.sub(r'[ ().-]', '', part[0])} "

    return _PART.sub(replace, text.replace("\0", "\ufffd"))


def first_alike(texts: Sequence[str]) -> list[int]:
    """For each text, the first one that differs from it only in digits that may vary.

    A gateway sends one template thousands of times, and `masked` is slow.
    """
    shapes = [text.translate(_DIGITS_AS_ZERO) for text in texts]
    cutters = {shape: _cutter(shape) for shape, count in Counter(shapes).items() if count > 2}
    firsts: dict[object, int] = {}
    return [
        firsts.setdefault((shape, cutters[shape](text)) if shape in cutters else text, number)
        for number, (text, shape) in enumerate(zip(texts, shapes, strict=True))
    ]


def _cutter(shape: str) -> Callable[[str], object]:
    """What takes the pieces between the parts that may vary. No rule reads a digit's value."""
    parts = (part for part in _PART.finditer(shape) if part.lastgroup != "link" and _stand_in(part))
    edges = [0, *(edge for part in parts for edge in part.span()), len(shape)]
    return itemgetter(*map(slice, edges[::2], edges[1::2]))


def _stand_in(part: re.Match[str]) -> str | None:
    if part.lastgroup in ("amount", "date"):
        return AMOUNT if part.lastgroup == "amount" else DATE
    number, start, end = part[0], part.start(), part.end()
    digits = sum(map(str.isdecimal, number))
    grouped = part.lastgroup == "number" and not number.isdecimal()
    if number[0] in "+(" or digits in (_GROUPED_PHONE_DIGITS if grouped else _PHONE_DIGITS):
        return None
    before = _SENTENCE_START.sub("", part.string[max(0, start - _REACH) : start].lower(), count=1)
    words = re.findall(r"\w+", _OWN_CODE.sub("", before))
    if REACHING_WORDS.intersection(words) or _CODE_THAT_ROUTES.search(before):
        return None
    after = part.string[end : end + _REACH].lower()
    if _ANNOUNCES_CODE.search(before) or _NAMES_AS_CODE.match(after):
        return CODE
    return COUNT if len(number) == digits <= 2 else None


def _link(link: str, own_hosts: bool) -> str:
    """A path keeps its case. On a firm's own host, an identifier after "track" may vary."""
    if not (parts := _LINK.fullmatch(link)):
        return link
    host, path = parts[1].lower(), parts[2] or ""
    return host + (_TRACKED.sub(lambda found: found[1] + CODE, path) if own_hosts else path)
