from ..video import TileMap as TileMap
