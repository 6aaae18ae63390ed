"""The block model of Park, Yang and Choi: a page as a graph of visual blocks around its hot block."""

from xqmid.mine.blocks.graph import Graph, StoredBlock, graph_around, graph_of, hash_opening
from xqmid.mine.blocks.graph_diff import changes, count_landmarks, distance, hot_again
from xqmid.mine.blocks.segmentation import Block, blocks_of

__all__ = [
    "Block",
    "Graph",
    "StoredBlock",
    "blocks_of",
    "changes",
    "count_landmarks",
    "distance",
    "graph_around",
    "graph_of",
    "hash_opening",
    "hot_again",
]
