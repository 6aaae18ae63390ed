"""The parts of a detail page that are not about its record."""

import re

from xqmid.mine.detail.layout import marks
from xqmid.page.outline import Node

_FURNITURE_TAGS = frozenset(["nav", "button"])
_FURNITURE = re.compile(
    r"related|similar|recommend|also|popular|trending|upsell|cross-?sell|carousel|comment|crumb|navbar|navigation"
    r"|menu|advert|sponsor|promo|share|newsletter|(^|[-_ ])(nav|ads?|prev|previous|next)($|[-_ ])",
    re.IGNORECASE,
)
_ASIDE = re.compile("sidebar|footer", re.IGNORECASE)
_ELSEWHERE = re.compile(
    r"related|similar|recommend|also (like|viewed|bought|enjoy)|see also|might|more (from|by|like)"
    r"|popular|^prev|^next|관련|추천|비슷한|이전|다음|ähnlich|похож|相关|推荐|関連",
    re.IGNORECASE,
)


def is_furniture(node: Node) -> bool:
    """Whether the markup says that the element holds menus, advertisements, comments or other records."""
    return node.tag in _FURNITURE_TAGS or bool(_FURNITURE.search(" ".join(marks(node))))


def is_aside(node: Node) -> bool:
    """Whether the element stands beside or below the main text. It may still hold the record's facts."""
    return node.tag in ("aside", "footer") or bool(_ASIDE.search(" ".join(marks(node))))


def leads_elsewhere(label: str) -> bool:
    """Whether a label or heading introduces other records."""
    return bool(_ELSEWHERE.search(label))
