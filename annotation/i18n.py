"""Translation for the layers that must work without Django. The app plugs Django's translator in when it starts."""

from collections.abc import Callable

translator: Callable[[str], str] = str


def gettext(message: str) -> str:
    return translator(message)
