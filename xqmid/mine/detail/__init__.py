"""Finds the fields of pages that hold one record each."""

from xqmid.mine.detail.finding import PageEvidence
from xqmid.mine.detail.layout import fold
from xqmid.mine.detail.likeness import same_template
from xqmid.mine.detail.template import Template, evidence

__all__ = ["PageEvidence", "Template", "evidence", "fold", "same_template"]
