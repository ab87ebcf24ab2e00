"""The ways that people write spam and ham, and the two categories of each."""

CATEGORIES = ("fraud", "marketing", "notice", "personal")
SIDES = {"ham": ("notice", "personal"), "spam": ("fraud", "marketing")}

_SPELLINGS = {
    "spam": "spam, junk, 1, 1.0, true, yes",
    "ham": "ham, legitimate, legit, not spam, not_spam, 0, 0.0, false, no",
    "fraud": "fraud, smishing, phishing, scam",
    "marketing": "marketing, promo, promotion, promotional, ad, ads, advert, advertising",
    "notice": "notice, notification, transaction, transactional, otp",
    "personal": "personal",
}
_MEANINGS = {word: meaning for meaning, words in _SPELLINGS.items() for word in words.split(", ")}

ADVICE = "use spam/ham, 1/0 or true/false, or fraud, marketing, notice and personal"


def meaning(label: object) -> str | None:
    """`spam`, `ham` or a category, or None if this is not a label."""
    return _MEANINGS.get(str(label).strip().lower())


def is_spam(label: object) -> bool | None:
    """Which side a label is on, or None if it is not one."""
    found = meaning(label)
    return None if found is None else found in ("spam", *SIDES["spam"])


def category(label: object, refinement: object = "") -> str:
    """The category that a label names, or else one of its side that `refinement` names, or ""."""
    for found in (meaning(label), meaning(refinement)):
        if found in CATEGORIES and is_spam(found) == is_spam(label):
            return found
    return ""
