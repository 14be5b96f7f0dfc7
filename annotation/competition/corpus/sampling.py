"""How many items a sample takes from each class."""

import hashlib
from collections.abc import Mapping

from annotation.competition.corpus.recipe import Recipe, RecipeError
from annotation.competition.corpus.texts import plain
from annotation.errors import quote
from annotation.i18n import gettext as _

MOST_NAMED_CLASSES = 5


def lot(seed: int, name: str) -> int:
    """A random number that depends on nothing but the seed and the name, and so not on the order of rows."""
    return int.from_bytes(hashlib.blake2b(f"{seed}:{name}".encode(), digest_size=7).digest())


def quotas(sizes: Mapping[str, int], recipe: Recipe) -> dict[str, int]:
    available = sum(sizes.values())
    wanted = recipe.sample_size(available)
    if recipe.balanced and sizes:
        return _equal(sizes, wanted, recipe)
    if wanted > available:
        message = _("The sample cannot have %(wanted)s items, because there are only %(available)s to draw from.")
        raise RecipeError(message % {"wanted": f"{wanted:,}", "available": f"{available:,}"})
    shares = {name: wanted * size // available for name, size in sizes.items()}
    by_remainder = sorted(sizes, key=lambda name: (-(wanted * sizes[name] % available), lot(recipe.seed, plain(name))))
    return shares | {name: shares[name] + 1 for name in by_remainder[: wanted - sum(shares.values())]}


def _equal(sizes: Mapping[str, int], wanted: int, recipe: Recipe) -> dict[str, int]:
    each, extra = divmod(wanted, len(sizes))
    with_spare = sorted((name for name in sizes if sizes[name] > each), key=lambda name: lot(recipe.seed, plain(name)))
    if min(sizes.values()) < each:
        raise _too_small(sizes, wanted, each, recipe.sample_by)
    if len(with_spare) < extra:
        raise _too_small(sizes, wanted, each + 1, recipe.sample_by)
    return dict.fromkeys(sizes, each) | dict.fromkeys(with_spare[:extra], each + 1)


def _too_small(sizes: Mapping[str, int], wanted: int, needed: int, field: str) -> RecipeError:
    small = sorted((size, name) for name, size in sizes.items() if size < needed)
    named = [f"{quote(name)} ({size:,})" for size, name in small[:MOST_NAMED_CLASSES]]
    message = _(
        "A balanced sample of %(wanted)s needs %(needed)s items for each of the %(classes)s values of %(field)s. "
        "These have fewer: %(small)s."
    ) % {
        "wanted": f"{wanted:,}",
        "needed": f"{needed:,}",
        "classes": f"{len(sizes):,}",
        "field": quote(field),
        "small": ", ".join(named + ["…"] * (len(small) > len(named))),
    }
    if largest := small[0][0] * len(sizes):
        advice = _("Ask for %(count)s, or for a sample that is not balanced.") % {"count": f"{largest:,}"}
    else:
        advice = _("Add such texts, or ask for a sample that is not balanced.")
    return RecipeError(f"{message} {advice}")
