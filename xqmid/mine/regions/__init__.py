"""Finding where pages' records repeat."""

from xqmid.mine.regions.region import Region, find_doubts, main_list, region_of, regions

__all__ = ["Region", "find_doubts", "main_list", "region_of", "regions"]
