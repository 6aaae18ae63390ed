"""Matching: how time and memory grow with the records, beside the usual all-pairs method."""

import multiprocessing
import random
import resource
import time
from collections.abc import Iterator
from itertools import accumulate, combinations, product

from benchmarks.harness import Figure, show

SMALL, LARGE = 10_000, 100_000
KEY = ["title", "year"]
GROWTH, MEMORY = 15, 2048
GENRES = ["Drama", "Comedy", "Thriller", "Animation", "Documentary", "Romance", "Action", "Horror"]

Records = list[dict[str, str]]
Pairs = set[tuple[int, int]]


def catalogues(size: int, seed: int = 0) -> tuple[Records, Records, Pairs]:
    """Two lists of invented films, and their true pairs.

    Seven in ten are in both, spelt in other ways; one in ten meets its own sequel instead.
    """
    rng = random.Random(seed)
    syllables = [
        start + vowel for start in "bdfgklmnprstvz" for vowel in ("a", "e", "i", "o", "u", "an", "er")
    ]
    vocabulary = ["".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(20_000)]
    frequency = list(accumulate(1 / rank for rank in range(10, len(vocabulary) + 10)))

    def name(length: int) -> str:
        return " ".join(rng.choices(vocabulary, cum_weights=frequency, k=length)).title()

    def film() -> dict[str, str]:
        year = str(rng.randint(1950, 2025))
        return {
            "title": name(rng.randint(2, 5)),
            "year": year,
            "director": name(2),
            "genre": rng.choice(GENRES),
        }

    def respelt(title: str) -> str:
        at = rng.randrange(1, len(title) - 1)
        first, _, rest = title.partition(" ")
        return rng.choice([title, title.upper(), f"{rest}, {first}", title[:at] + title[at + 1 :]])

    left, right, true = [film() for _ in range(size)], [], set()
    for j, i in enumerate(rng.sample(range(size), size)):
        if i % 10 < 7:
            right.append(left[i] | {"title": respelt(left[i]["title"])})
            true.add((i, j))
        else:
            right.append(left[i] | {"title": left[i]["title"] + " II"} if i % 10 == 7 else film())
    return left, right, true


def unrelated_books(size: int, seed: int = 0) -> tuple[Records, Records]:
    """Two lists with no book in common, whose titles and authors are drawn from a few words."""
    rng = random.Random(seed)
    moods = "Misty Jolly Silent Golden Hidden Broken Lunar Wild Crimson Gentle Frozen Ancient Bitter Hollow"
    things = (
        "Basket River Garden Mirror Harbor Lantern Forest Winter Castle Letter Bridge Island Shadow Meadow"
    )
    names = (
        "Dina Gus Ann Bo Carl Eva Finn Hana Ivo Jade Karl Lena",
        "Khan Smith Lopez Chen Novak Berg Ito Rossi",
    )
    titles = list(product(combinations(moods.split(), 2), combinations(things.split(), 2)))
    books = [
        {
            "title": "{0} {2} {1} {3}".format(*rng.sample(mood, 2), *rng.sample(thing, 2)),
            "author": " ".join(rng.choice(each.split()) for each in names),
            "price": str(rng.randint(500, 4000) / 100),
        }
        for mood, thing in rng.sample(titles, 2 * size)
    ]
    return books[:size], books[size:]


def wrong_merges() -> Figure:
    import xqmid

    keys = (["title", "author"], ["title"])
    wrong = sum(len(xqmid.match(*unrelated_books(1500, seed), key=key)) for seed in range(3) for key in keys)
    return Figure("Merges in six matchings of 1,500 x 1,500 unrelated books", str(wrong), "0", not wrong)


def ours(left: Records, right: Records) -> Pairs:
    import xqmid

    return set(xqmid.match(left, right, key=KEY))


def all_pairs(left: Records, right: Records) -> Pairs:
    """Mutual best match on the TF-IDF of character trigrams, by scikit-learn."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.metrics import pairwise_distances_argmin

    texts = [" ".join(record.values()) for record in left + right]
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3)).fit_transform(texts)
    one, other = vectors[: len(left)], vectors[len(left) :]
    forth, back = (pairwise_distances_argmin(a, b, metric="cosine") for a, b in ((one, other), (other, one)))
    return {(i, int(j)) for i, j in enumerate(forth) if back[j] == i}


def measure(method: str, size: int) -> tuple[float, float, str]:
    """CPU seconds, the process's peak megabytes, and how right the pairs are."""
    job = {"ours": ours, "all pairs": all_pairs}[method]
    job(*catalogues(50)[:2])
    left, right, true = catalogues(size)
    start = time.process_time()
    found = job(left, right)
    took = time.process_time() - start
    right_ones = len(found & true)
    quality = f"precision {right_ones / len(found):.4f}, recall {right_ones / len(true):.4f}"
    return took, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, quality


def run() -> Iterator[Figure]:
    yield wrong_merges()
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        small, _, quality = pool.apply(measure, ("ours", SMALL))
        yield Figure(f"Match {SMALL:,} x {SMALL:,} invented films", f"{small:.1f} s; {quality}")
        peer, _, quality = pool.apply(measure, ("all pairs", SMALL))
        yield Figure(
            "The same by mutual best match on trigrams (scikit-learn)",
            f"{peer:.1f} s, {peer / small:.1f}x ours; {quality}",
            "2x ours",
            peer >= 2 * small,
        )
        large, megabytes, quality = pool.apply(measure, ("ours", LARGE))
    yield Figure(
        f"Match {LARGE:,} x {LARGE:,}",
        f"{large:.1f} s, {large / small:.1f}x the time of {SMALL:,}; {quality}",
        f"at most {GROWTH}x",
        large <= GROWTH * small,
    )
    yield Figure("Its peak memory, inputs included", f"{megabytes:.0f} MB", "under 2 GB", megabytes < MEMORY)


if __name__ == "__main__":
    show(run())
