"""Sharing out groups of items, so that each side gets its part of the whole and of every stratum."""

from collections.abc import Sequence
from itertools import chain, combinations, islice

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from annotation.stats.estimate import Floats, Ints

QUANTILES = 10
SIZE_BEFORE_STRATA = 100
"""How much more a squared error in a side's size counts than one in a stratum."""
MOST_SAMPLES, MOST_EXCHANGES, MOST_MOVABLE, MOST_ALIKE, MOST_BUNDLES = 10, 50, 400, 8, 512


def quantiles(numbers: Sequence[float]) -> Ints:
    """Missing numbers, given as NaN, are a stratum of their own."""
    values = np.asarray(numbers)
    known = np.sort(values[~np.isnan(values)])
    return np.where(np.isnan(values), QUANTILES, np.searchsorted(known, values) * QUANTILES // max(len(known), 1))


def in_order(codes: Sequence[float], names: list[str]) -> Ints:
    """Numbered by their names instead of by first appearance."""
    return np.argsort(sorted(range(len(names)), key=names.__getitem__))[np.asarray(codes).astype(int)]


def linked_groups(text_keys: bytearray, source_keys: bytearray) -> Ints:
    """Each item's group, numbered whatever the order of the items. Keys have eight bytes; a source of 0 is none."""
    texts, text = np.unique(np.frombuffer(text_keys, ">u8"), return_inverse=True)
    keys = np.frombuffer(source_keys, ">u8")
    sources, source = np.unique(keys[keys > 0], return_inverse=True)
    nodes = len(texts) + len(sources)
    links = sparse.coo_array((np.ones(len(source), bool), (text[keys > 0], len(texts) + source)), (nodes, nodes))
    return connected_components(links, directed=False)[1][text]


def apportion(groups: Ints, strata: Ints, shares: Sequence[float], seed: int) -> Ints:
    """Each item's place in `shares`. The sides choose in turn, and the last gets the rest."""
    rng = np.random.default_rng(seed % 2**64)
    counts = sparse.csr_array((np.ones(len(groups), np.int32), (groups, strata)))
    sizes = np.bincount(groups)
    waiting = rng.permutation(len(sizes))
    waiting = waiting[np.argsort(-sizes[waiting], kind="stable")]  # small groups come last, to fill the gaps
    sides = np.full(len(sizes), len(shares) - 1)
    for place, share in enumerate(shares[:-1]):
        if not len(waiting):
            break
        rest = counts[waiting]
        wanted = rest.sum(axis=0) * min(1, share * len(groups) / rest.sum())
        taken = _draw(rest, _rounded(wanted, rng), rng)
        for _sample in range(MOST_SAMPLES):
            if not _exchange(rest, taken, wanted, rng):
                break
        sides[waiting[taken]] = place
        waiting = waiting[~taken]
    return sides[groups]


def _rounded(wanted: Floats, rng: np.random.Generator) -> Ints:
    """To whole numbers with the nearest sum, by largest remainder."""
    whole = np.floor(wanted).astype(int)
    order = np.lexsort((rng.random(len(wanted)), whole - wanted))
    whole[order[: round(wanted.sum()) - whole.sum()]] += 1
    return whole


def _draw(counts: sparse.csr_array, quotas: Ints, rng: np.random.Generator) -> Ints:
    """Selection sampling: a group's chance is the share of its strata's remaining items that is still needed."""
    needed, left = quotas.tolist(), counts.sum(axis=0).tolist()
    strata, amounts = counts.indices.tolist(), counts.data.tolist()
    taken = np.zeros(counts.shape[0], bool)
    start = 0
    for group, (end, luck) in enumerate(zip(counts.indptr[1:].data, rng.random(len(taken)).data, strict=True)):
        cells, start = range(start, end), end
        size = excess = shortfall = chance = 0
        for cell in cells:
            stratum, amount = strata[cell], amounts[cell]
            need = needed[stratum]
            size += amount
            chance += amount * need / left[stratum]
            left[stratum] -= amount
            if amount > need:
                excess += min(amount, amount - need)
            if need > left[stratum]:
                shortfall += min(amount, need - left[stratum])
        if shortfall > excess or (shortfall == excess and luck * size < chance):
            taken[group] = True
            for cell in cells:
                needed[strata[cell]] -= amounts[cell]
    return taken


def _exchange(counts: sparse.csr_array, taken: Ints, wanted: Floats, rng: np.random.Generator) -> bool:
    """Trades within a sample of the groups while that brings the side nearer, and says whether it made any trade."""
    error = counts[taken].sum(axis=0) - wanted
    if abs(error.sum()) <= 0.5 and np.abs(error).max() < 1:
        return False
    pool = np.concatenate([_movable(counts, np.flatnonzero(side), rng) for side in (taken, ~taken)])
    movable = counts[pool].astype(float)
    sizes = movable.sum(axis=1)
    products = (movable @ movable.T).toarray() + SIZE_BEFORE_STRATA * np.outer(sizes, sizes)
    for trades in range(MOST_EXCHANGES):
        slopes = 2 * (movable @ error + SIZE_BEFORE_STRATA * error.sum() * sizes)
        leaving, joining = _bundles(taken[pool]), _bundles(~taken[pool])
        if_leaving = (leaving * (leaving @ products)).sum(axis=1) - leaving @ slopes
        if_joining = (joining * (joining @ products)).sum(axis=1) + joining @ slopes
        change = if_leaving[:, None] + if_joining - 2 * (joining @ (leaving @ products).T).T
        out, into = np.unravel_index(change.argmin(), change.shape)
        if change[out, into] > -1e-3:
            return trades > 0
        step = (joining[[into]] - leaving[[out]]).toarray()[0]
        taken[pool] ^= step != 0
        error += step @ movable
    return True


def _movable(counts: sparse.csr_array, groups: Ints, rng: np.random.Generator) -> Ints:
    """A sample of the groups with as many different make-ups as there is room for."""
    make_up = counts[groups] @ rng.integers(2**40, size=counts.shape[1])
    order = np.argsort(make_up, kind="stable")
    repeat = np.arange(len(order)) - np.searchsorted(make_up[order], make_up[order])
    groups, repeat = groups[order][repeat < MOST_ALIKE], repeat[repeat < MOST_ALIKE]
    return groups[np.lexsort((rng.random(len(groups)), repeat))[:MOST_MOVABLE]]


def _bundles(is_member: Ints) -> sparse.csr_array:
    """A row for each set of members, from the empty one up."""
    members = np.flatnonzero(is_member).tolist()
    sets = list(islice(chain.from_iterable(combinations(members, n) for n in range(len(members) + 1)), MOST_BUNDLES))
    columns = np.fromiter(chain.from_iterable(sets), int)
    ends = np.cumsum([0, *map(len, sets)])
    return sparse.csr_array((np.ones(len(columns)), columns, ends), (len(sets), len(is_member)))
