"""Fits the weight of each keyword signal to publishers' keywords: `python -m training.keywords`.

Prints recall in the top ten under cross-validation grouped by site, then writes the weights.
"""

import json
import re
import unicodedata
from collections.abc import Sequence
from itertools import islice
from statistics import fmean
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut

import xqmid
from benchmarks.harness import CORPUS
from xqmid.meaning.keywords import ranking, signals
from xqmid.meaning.keywords.main_content import lay_out
from xqmid.meaning.keywords.phrases import find_candidates
from xqmid.meaning.keywords.styled_words import PageWords


class Article(NamedTuple):
    """A page, and the keywords that its publisher gave it, folded."""

    html: bytes
    site: str
    keywords: list[str]
    #: Those that are the text of no link.
    unlinked: list[str]

    def page(self) -> xqmid.Page:
        return xqmid.load(self.html)


def articles() -> list[Article]:
    """The corpus's articles."""
    found = []
    for case in sorted((CORPUS / "keywords").iterdir()):
        truth = json.loads((case / "truth.json").read_bytes())
        keywords = [fold(word) for word in truth["keywords"]]
        unlinked = [fold(word) for word in truth["keywords"] if word not in truth["linked"]]
        found.append(Article((case / "page.html").read_bytes(), truth["site"], keywords, unlinked))
    return found


def fold(text: str) -> str:
    """Keywords are compared by their letters and digits."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def recalls(cases: Sequence[Article], answers: Sequence[Sequence[str]]) -> tuple[float, float]:
    """The mean share of a page's keywords that were found, and the share of all unlinked ones."""
    pairs = [(case, set(map(fold, answer))) for case, answer in zip(cases, answers, strict=True)]
    return (
        fmean(fmean(word in said for word in case.keywords) for case, said in pairs),
        fmean(word in said for case, said in pairs for word in case.unlinked),
    )


def examples(page_words: PageWords, keywords: Sequence[str]) -> tuple[np.ndarray, list[bool]]:
    """Each candidate's signals less their mean on the page, where it competes, and whether it is right."""
    candidates = list(find_candidates(page_words).values())
    rows = np.array(list(signals.compute_signals(page_words, candidates)), float)
    return rows - rows.mean(axis=0), [
        fold(ranking.shown(page_words, each)) in keywords for each in candidates
    ]


def fit(pages: Sequence[tuple[np.ndarray, list[bool]]]) -> LogisticRegression:
    """One model for the `examples` of several pages."""
    rows, right = zip(*pages, strict=True)
    return LogisticRegression(solver="newton-cholesky").fit(np.vstack(rows), np.concatenate(right))


def export(model: LogisticRegression) -> signals.Signals:
    """The weights. The intercept orders nothing."""
    return signals.Signals(*model.coef_[0].round(4).tolist())


def cross_validate(cases: Sequence[Article], style: bool) -> tuple[tuple[float, float], signals.Signals]:
    """The `recalls` of weights fitted without the page's own site, and the weights fitted to all."""
    readings = [ranking.read_words(page, lay_out(page.body), style) for page in map(Article.page, cases)]
    pages = [examples(page_words, case.keywords) for page_words, case in zip(readings, cases, strict=True)]
    answers: list[list[str]] = [[] for _ in cases]
    for others, own in LeaveOneGroupOut().split(cases, groups=[case.site for case in cases]):
        weights = export(fit([pages[number] for number in others]))
        with patch.object(signals, "load_weights", weights.__iter__):
            for number in own:
                best = islice(ranking.rank(readings[number]), 10)
                answers[number] = [ranking.shown(readings[number], each.candidate) for each in best]
    return recalls(cases, answers), export(fit(pages))


def main() -> None:
    (recall, unlinked), weights = cross_validate(articles(), style=True)
    print(f"one site left out at a time: recall={recall:.3f} unlinked={unlinked:.3f}")
    stored = {"version": signals.VERSION, "weights": weights._asdict()}
    signals.WEIGHTS.write_text(json.dumps(stored, indent=2) + "\n")


if __name__ == "__main__":
    main()
