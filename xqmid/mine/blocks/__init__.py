"""The block model of Park, Yang and Choi: a page as a graph of visual blocks around its hot block."""

from xqmid.mine.blocks.graph import Graph, StoredBlock, build_graph, build_graph_around, hash_opening
from xqmid.mine.blocks.graph_diff import changes, count_landmarks, find_hot_block, measure_distance
from xqmid.mine.blocks.segmentation import Block, segment_page

__all__ = [
    "Block",
    "Graph",
    "StoredBlock",
    "build_graph",
    "build_graph_around",
    "changes",
    "count_landmarks",
    "find_hot_block",
    "hash_opening",
    "measure_distance",
    "segment_page",
]
