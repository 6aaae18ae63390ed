"""The block model of Park, Yang and Choi: a page as a graph of visual blocks around its hot block."""

from xqmid.mine.blocks.graph import Graph, Place, graph_around, graph_of
from xqmid.mine.blocks.graph_diff import changes, distance, hot_again, standing
from xqmid.mine.blocks.segmentation import Block, blocks_of

__all__ = [
    "Block",
    "Graph",
    "Place",
    "blocks_of",
    "changes",
    "distance",
    "graph_around",
    "graph_of",
    "hot_again",
    "standing",
]
