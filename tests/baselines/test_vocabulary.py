import random
from collections import Counter

from sklearn.feature_extraction.text import CountVectorizer

from annotation.competition.baselines.vocabulary import most_frequent


def documents(seed):
    rng = random.Random(seed)
    return [[" ".join(f"w{int(500 ** rng.random())}" for _ in range(8)) for _ in range(5)] for _ in range(40)]


def test_the_choice_is_exact_or_says_how_near_it_is():
    analyse, outcomes = CountVectorizer(ngram_range=(1, 2)).build_analyzer(), set()
    for seed in range(10):
        corpus = documents(seed)
        each = [Counter(term for post in document for term in analyse(post)) for document in corpus]
        truth = sum(each, Counter())
        best = sorted(sorted(truth, key=lambda term: (-truth[term], term))[:20])
        for counters in (30, 100, 400, 10_000):
            terms, counts, most_missed = most_frequent(corpus, corpus, 20, counters)
            assert counts.toarray().tolist() == [[found[term] for term in terms] for found in each]
            if most_missed:
                assert all(truth[term] <= most_missed for term in set(best) - set(terms))
            else:
                assert terms == best
            outcomes.add((counters, not most_missed))
    assert {(30, False), (400, True), (10_000, True)} <= outcomes
