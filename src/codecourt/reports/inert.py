"""Keeps text from the target from acting on whatever shows it."""


def inert(text: str) -> str:
    """One line of text, with each control, bidi or invisible character spelt out as its escape."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
