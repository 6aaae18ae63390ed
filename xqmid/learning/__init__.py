"""Running the stages that make a rule, or repair one."""

from xqmid.learning.stages import learn

__all__ = ["learn"]
