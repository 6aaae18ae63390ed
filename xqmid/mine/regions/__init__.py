"""Finding where pages' records repeat."""

from xqmid.mine.regions.region import Region, main_list, region_of, regions

__all__ = ["Region", "main_list", "region_of", "regions"]
