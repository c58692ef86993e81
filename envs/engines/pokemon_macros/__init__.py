"""Steps for the scripts of a Pokémon story. They know more than a player, and no agent has them."""

from .battles import carry_on, see_through
from .errands import capture, collect, level_up, restock, ride_lift, teach
from .journeys import approach, journey, rest, shove, visit

MACROS = (
    *(carry_on, see_through, journey, approach, visit, shove, rest),
    *(restock, ride_lift, teach, level_up, capture, collect),
)
