"""What a page, a site or a domain is about, by the words that its style and markup set apart."""

from xqmid.errors import AnalyserError
from xqmid.meaning.keywords.ranking import Keyword, keywords
from xqmid.meaning.keywords.sites import DOMAIN_SUPPORT, domain_keywords, site_keywords
from xqmid.meaning.keywords.tokenizer import stems

__all__ = [
    "DOMAIN_SUPPORT",
    "AnalyserError",
    "Keyword",
    "domain_keywords",
    "keywords",
    "site_keywords",
    "stems",
]
