from ..video import Sprite as Sprite
