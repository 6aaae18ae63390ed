"""The link from one page of a list to the next."""

from xqmid.mine.paging.controls import unfollowable_pager
from xqmid.mine.paging.link_expression import next_link, pager_parts

__all__ = ["next_link", "pager_parts", "unfollowable_pager"]
