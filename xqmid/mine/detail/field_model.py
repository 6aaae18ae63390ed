"""The fitted models that judge a detail page's candidates: whether each is a field, and in which role."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xqmid.mine.detail.blend import load_blend
from xqmid.mine.detail.field_candidate import FieldCandidate
from xqmid.mine.detail.page_context import PageContext
from xqmid.mine.detail.role_features import ROLE_FEATURES, Describer

FIELD_MODEL, ROLE_MODEL = (Path(__file__).with_name(f"{name}_model.json") for name in ("field", "role"))
#: The role of a row that asks whether its candidate is a field at all.
ANY = ""
#: A candidate is judged on the first so many pages that have it.
_JUDGED_PAGES = 2


class Rows(NamedTuple):
    """The models' input: a row for each candidate on each judged page in each proposed role."""

    #: (number of the candidate, number of the page, role) for each row.
    keys: list[tuple[int, int, str]]
    #: The values of each feature.
    columns: dict[str, NDArray[np.float32]]

    def select(self, names: Sequence[str], chosen: NDArray[np.bool_]) -> NDArray[np.float64]:
        """The matrix of these features for the chosen rows. What no row has is -1."""
        absent = np.full(len(self.keys), -1.0)
        return np.array([self.columns.get(name, absent)[chosen] for name in names], dtype=np.float64).T


def build_rows(contexts: Sequence[PageContext], candidates: Sequence[FieldCandidate]) -> Rows:
    """The rows for these candidates of the pages of `contexts`."""
    keys, described, pairs, owners = [], [], [], []
    judged = [[page for page, hits in enumerate(each.hits) if hits][:_JUDGED_PAGES] for each in candidates]
    for page in sorted({page for pages in judged for page in pages}):
        describer = Describer(
            contexts[page], [(each, each.hits[page]) for each in candidates if each.hits[page]]
        )
        for number, each in enumerate(candidates):
            if page in judged[number]:
                seen = describer.describe(each, each.hits[page])
                varies = 0 if each.pages == 1 else -1 if each.constant else 1
                described.append(seen.features | {"varies": varies, "fill": each.pages / len(contexts)})
                for role in (ANY, *(seen.roles if each.field.read == "text" else ())):
                    keys.append((number, page, role))
                    owners.append(len(described) - 1)
                    pairs.append(seen.for_role(role, describer))
    names = sorted({name for features in described for name in features})
    columns = {
        name: np.array([each.get(name, -1) for each in described], np.float32)[owners] for name in names
    }
    return Rows(keys, columns | dict(zip(ROLE_FEATURES, np.array(pairs, np.float32).T, strict=False)))


def judge(contexts: Sequence[PageContext], candidates: Sequence[FieldCandidate]) -> list[dict[str, float]]:
    """For each candidate, the probability of each role proposed for it, and under `ANY` that of a field."""
    rows = build_rows(contexts, candidates)
    roles = np.array([role for *_, role in rows.keys], dtype=str)
    probabilities = np.zeros(len(rows.keys))
    for model, chosen in zip(
        map(load_blend, (FIELD_MODEL, ROLE_MODEL)), (roles == ANY, roles != ANY), strict=True
    ):
        if chosen.any():
            probabilities[chosen] = model.predict(rows.select(model.features, chosen), roles[chosen].tolist())
    return list(_average(candidates, rows, probabilities))


def _average(
    candidates: Sequence[FieldCandidate], rows: Rows, probabilities: NDArray[np.float64]
) -> Iterator[dict[str, float]]:
    totals: list[dict[str, float]] = [{} for _ in candidates]
    for (number, _, role), probability in zip(rows.keys, probabilities.tolist(), strict=True):
        totals[number][role] = totals[number].get(role, 0.0) + probability
    for each, total in zip(candidates, totals, strict=True):
        yield {role: value / min(each.pages, _JUDGED_PAGES) for role, value in total.items()}
