"""What an agent can do: a numbered list of button combinations, which may stick."""

from collections.abc import Iterable, Sequence

from gbcore.buttons import BUTTONS, button_mask, button_names
from gbcore.errors import UsageError

NOTHING = "none"

Actions = str | Sequence[str | Iterable[str]]


def action_masks(actions: Actions) -> list[int]:
    """`"buttons"` is no button and then each one alone; a list gives the combinations itself."""
    if actions == "buttons":
        actions = [NOTHING, *BUTTONS]
    if isinstance(actions, str) or not isinstance(actions, Sequence) or not actions:
        raise UsageError(
            f'actions must be "buttons" or a list such as ["none", "right+b"], not {actions!r}.'
        )
    is_nothing = (str(action).lower() in (NOTHING, "noop") for action in actions)
    return [
        0 if empty else button_mask(each) for each, empty in zip(actions, is_nothing, strict=True)
    ]


def action_name(mask: int) -> str:
    return "+".join(button_names(mask)) or NOTHING
