"""Running the stages that make a rule, or repair one."""

from xqmid.learning.pipeline import learn

__all__ = ["learn"]
