"""Finding where pages' records repeat."""

from xqmid.mine.regions.finding import Region, region_of, regions

__all__ = ["Region", "region_of", "regions"]
