"""The ways that people write spam and ham."""

_SPAM = ("spam", "smishing", "phishing", "scam", "junk", "1", "1.0", "true", "yes")
_HAM = ("ham", "legitimate", "legit", "not spam", "not_spam", "0", "0.0", "false", "no")
_LABELS = {**dict.fromkeys(_SPAM, True), **dict.fromkeys(_HAM, False)}

ADVICE = "use spam/ham, smishing, legitimate, 1/0 or true/false"


def is_spam(label: object) -> bool | None:
    """What a label means, or None if it is not one."""
    return _LABELS.get(str(label).strip().lower())
