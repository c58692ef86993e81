from ..video import Tile as Tile
