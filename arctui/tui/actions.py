"""Every action, declared once. Bindings, the footer, help, the palette and remapping all come from here."""

from collections.abc import Mapping
from typing import NamedTuple

from textual.binding import Binding, BindingType
from textual.keys import key_to_character

from arctui.support.errors import ArctuiError


class Action(NamedTuple):
    keys: str
    help: str


ACTIONS = {
    # Everywhere
    "down": Action("down,j", "Move down"),
    "up": Action("up,k", "Move up"),
    "page_down": Action("pagedown,ctrl+d", "Move a page down"),
    "page_up": Action("pageup,ctrl+u", "Move a page up"),
    "top": Action("home,g", "Go to the first row"),
    "bottom": Action("end,G", "Go to the last row"),
    "row": Action("J", "Go to a row of the focused pane by its number"),
    "pan_right": Action("greater_than_sign,shift+right", "Scroll long lines to the right"),
    "pan_left": Action("less_than_sign,shift+left", "Scroll long lines to the left"),
    "next_pane": Action("tab", "Focus the next pane"),
    "previous_pane": Action("shift+tab", "Focus the previous pane"),
    "select": Action("enter", "Open the row; in IR, follow each of its values in turn"),
    "search": Action("slash", "Search the focused pane; n and N then go from match to match"),
    "next": Action("n", "Go to the next change, or the next match of a search"),
    "previous": Action("N", "Go to the previous change, or the previous match"),
    "escape": Action("escape", "Cancel work, clear a search or a followed value, or leave the screen"),
    "copy_command": Action("y", "Copy a shell command that reproduces this view"),
    "export": Action("e", "Write this screen as an HTML report"),
    "edit": Action("E", "Open the current source line in $EDITOR"),
    "home": Action("H", "List everything that can be opened in the current folder"),
    "reload": Action("ctrl+r", "Load again"),
    "zoom": Action("M", "Give the focused pane the whole screen, or go back"),
    "types": Action("X", "Show types in full in rows that are too long, or let them give way"),
    "lists": Action("L", "Hide or show the lists at the side"),
    "widen": Action("right_parenthesis", "Widen the lists at the side"),
    "narrow": Action("left_parenthesis", "Narrow the lists at the side"),
    "next_theme": Action("T", "Switch to the next theme"),
    "help": Action("question_mark", "List every key"),
    "palette": Action("ctrl+p,colon", "Find an action by name"),
    "quit": Action("q,ctrl+c", "Quit"),
    # Moving through passes or time
    "forward": Action("right,l", "Go forward: the next pass, instruction or event"),
    "backward": Action("left,h", "Go backward: the previous pass, instruction or event"),
    "skip_forward": Action("right_curly_bracket", "Go to the next pass or event that touches the followed value"),
    "skip_backward": Action("left_curly_bracket", "Go to the previous one that does"),
    "next_item": Action("right_square_bracket", "Go to the next function or item"),
    "previous_item": Action("left_square_bracket", "Go to the previous function or item"),
    "filter": Action("F", "Filter the list by name"),
    "sort": Action("full_stop", "Sort the table by its next column; a click on a title sorts by it, or reverses"),
    "reverse": Action("comma", "Reverse the order of the table"),
    "next_tab": Action("t", "Show the next tab"),
    "fault": Action("f", "Go to the fault, or the next one; with none, to the next copy"),
    "reduce": Action("Y", "Shrink this failure to a small test, and offer to save it"),
    # The machine and the replay
    "over": Action("o", "Step over a call"),
    "over_back": Action("O", "Step backwards over a call"),
    "out": Action("i", "Step out of this function"),
    "out_back": Action("ctrl+o", "Step backwards out of this function"),
    "run_on": Action(
        "space",
        "Continue to a breakpoint or the watched object's next change; play a replay; at home, check every file",
    ),
    "run_back": Action("backspace", "Continue backwards"),
    "breakpoint": Action("B", "Set or clear a breakpoint on this row"),
    "to_free": Action("minus", "Go to where the watched or faulty object was freed"),
    "to_birth": Action("plus,equals_sign", "Go to where the watched or faulty object was born"),
    "force_unwind": Action("exclamation_mark", "Make the next Invoke unwind"),
    "sweep": Action("K", "Try each ORI_DISABLE_* switch on its own"),
    "pipeline": Action("P", "Open the stepper: at the cause, or on the whole pipeline"),
    # Review
    "bless": Action("a", "Bless this snapshot, or delete a stale one; in the stepper, review this file's snapshots"),
    "reject": Action("r", "Reject this snapshot, leaving its baseline as it is"),
    "skip": Action("s", "Leave this snapshot for later"),
    "bless_all": Action("A", "Bless all that remain, except any that adds a fault"),
    "reject_all": Action("R", "Reject all that remain"),
    "skip_all": Action("S", "Skip all that remain"),
    "bless_alike": Action(
        "C", "Bless all that have the same kinds of change as this one, except any that adds a fault"
    ),
    "bless_renumbered": Action("number_sign", "Bless all that differ only in numbering"),
    "undo": Action("u", "Take back this review's last decision"),
    "redo": Action("U", "Make the decision that was taken back again"),
    "undo_earlier": Action("Z", "List what an earlier review or `test --bless` wrote, and offer to put it back"),
    "raw": Action("V", "Switch between the semantic diff and the text diff"),
    # The stepper
    "dual": Action("D", "Run the interpreter and the compiled program, and replay them"),
    "witness": Action("w", "Walk the finding's witness path, one stop at a time"),
    "repair": Action("m", "Preview, as a diff, the RC edits that mend this function"),
    "execute": Action("x", "Execute this checkpoint on the machine"),
    "definition": Action("d", "Go to the jump target, the callee or the value's definition"),
    "jump_back": Action("b", "Return from the last jump"),
    "compare": Action("c", "Compare with the previous pass, the first checkpoint or the pinned one"),
    "pin": Action("p", "Pin this checkpoint and compare others with it"),
    "since_reload": Action("W", "Show what changed since the previous run"),
    "fold": Action("z", "Show or fold the passes that changed nothing"),
    "layout": Action("v", "Switch between side by side and unified"),
    "full": Action("I", "Get IR at every checkpoint from the checkout's snapshot harness"),
}

_NEEDS = {
    "skip_forward skip_backward": "follows a value or an object, in the stepper, the debugger or a replay",
    "forward backward": "moves through passes, time or a queue",
    "next_item previous_item": "moves through a list",
    "filter": "narrows a list of names",
    "next_tab": "switches tabs",
    "sort reverse": "orders the table of a census",
    "lists widen narrow": "changes the lists beside the stepper, a review or a census",
    "fault": "goes to a fault in something that is open",
    "over over_back out out_back breakpoint force_unwind": "needs the debugger's instruction by instruction run",
    "run_on run_back to_free to_birth": "moves through a run, in the debugger or a replay",
    "reduce": "shrinks a failure, in the stepper, a replay or a census",
    "sweep": "needs a dual run's replay",
    "pipeline": "opens the stepper from another screen",
    "bless reject skip bless_all reject_all skip_all bless_alike bless_renumbered": "decides snapshots, in a review",
    "undo redo undo_earlier": "takes decisions back, in a review",
    "raw": "shows a snapshot's text diff, in a review",
    "dual": "runs an `.ori` source",
    "witness repair execute definition jump_back compare pin since_reload fold full": "works on passes, in the stepper",
    "layout": "rearranges a diff",
}
NEEDS = {name: reason for names, reason in _NEEDS.items() for name in names.split()}
"""What an action does, for a screen that has nothing for it to act on."""

_SHOWN = {
    "minus": "-",
    "plus": "+",
    "space": "␣",
    "backspace": "⌫",
    "slash": "/",
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "escape": "esc",
    "pageup": "pgup",
    "pagedown": "pgdn",
}


def bindings(*names: str) -> list[BindingType]:
    """Each calls the screen's `action_perform` with the action's name."""
    return [
        Binding(ACTIONS[name].keys, f"perform('{name}')", ACTIONS[name].help, show=False, id=name) for name in names
    ]


def check_keymap(keys: Mapping[str, str]) -> None:
    if unknown := keys.keys() - ACTIONS.keys():
        raise ArctuiError(f"arctui.toml: [keys] has no action '{min(unknown)}'; the actions are {', '.join(ACTIONS)}")
    for name, value in keys.items():
        if not all(key.strip() for key in value.split(",")):
            raise ArctuiError(f"arctui.toml: [keys] {name} has an empty key; write the comma key as `comma`")


def action_for(key: str, remapped: Mapping[str, str]) -> str | None:
    for name, action in ACTIONS.items():
        if key in map(str.strip, remapped.get(name, action.keys).split(",")):
            return name
    return None


def keys_of(name: str, remapped: Mapping[str, str]) -> list[str]:
    """The keys of an action, as they are shown."""
    return [_shown(key.strip()) for key in remapped.get(name, ACTIONS[name].keys).split(",")]


def _shown(key: str) -> str:
    if key in _SHOWN:
        return _SHOWN[key]
    character = None if "+" in key else key_to_character(key)
    if character and character.isprintable() and character.strip():
        return character
    return key
