"""Every action once, with its keys. The bindings, the footer, the help and the command palette all come from here."""

from typing import NamedTuple

from textual.binding import Binding


class Shortcut(NamedTuple):
    keys: str
    """Textual's names, separated by commas."""
    shown_as: str
    action: str
    name: str
    help: str


def _do(key: str, action: str, name: str, help: str, *, shown_as: str = "") -> Shortcut:
    return Shortcut(key, shown_as or key, f"app.do({action!r})", name, help)


DECIDE = (
    _do("a", "approve", "Approve", "admit it, or keep an approved instance"),
    _do("r", "reject", "Reject", "with a reason; retires an approved instance"),
    _do("e", "edit", "Edit", "in a form"),
    _do("E", "edit_outside", "Edit in $EDITOR", "as YAML"),
    _do("p", "apply_fix", "Fix", "apply the first fix that a finding proposes"),
    _do("x", "dismiss", "Dismiss", "a finding, until its text changes"),
    _do("v", "revise", "Revise", "have the drafter rewrite it from your note"),
    _do("n", "add_guideline", "Guideline", "make your last reason or note a standing rule"),
    _do("c", "recheck", "Recheck", "gather the evidence that is missing"),
    _do("s", "skip", "Skip", "to the end of your own queue"),
    _do("u", "undo", "Undo", "your last step, as often as you like"),
    _do("A", "approve_all", "Approve all", "that match the filter"),
    _do("R", "reject_all", "Reject all", "that match the filter"),
)
FIND = (
    _do("slash", "search", "Search", "words or ids; also status: task: language:", shown_as="/"),
    _do("f", "filter", "Filter", "by status, task or language"),
    _do("escape", "clear_query", "Clear filter", "back to your queue", shown_as="esc"),
)
MORE = (
    _do("b", "toggle_blind", "Blind scoring", "score answers 1-5 before you see the judges"),
    _do("d", "dashboard", "Dashboard", "coverage, funnel, approval by run, cost"),
    Shortcut("t", "t", "app.change_theme", "Theme", "it is remembered"),
    _do("question_mark", "help", "Help", "all the keys", shown_as="?"),
    _do("q", "quit", "Quit", "every decision is already saved"),
)
COMMANDS = (*DECIDE, *FIND, *MORE)
FOOTER = tuple(each for key in "arevsu/?qnpxfbd" for each in COMMANDS if each.shown_as == key)

READING = (
    Binding("space,pagedown", "read(1)", priority=True),
    Binding("backspace,pageup", "read(-1)", priority=True),
    Binding("l,right", "turn(1)", priority=True),
    Binding("h,left", "turn(-1)", priority=True),
    Binding("j,down", "step(1)", priority=True),
    Binding("k,up", "step(-1)", priority=True),
    Binding("J,shift+down", "scroll_text(3)", priority=True),
    Binding("K,shift+up", "scroll_text(-3)", priority=True),
    Binding("g,home", "step(-1000000)", priority=True),
    Binding("G,end", "step(1000000)", priority=True),
    Binding("tab", "app.focus_next", priority=True),
    Binding("shift+tab", "app.focus_previous", priority=True),
)

HELP = {
    "Decide": [(each.shown_as, each.name, each.help) for each in DECIDE],
    "Move": [
        ("j k ↓ ↑", "Next, previous", "candidate; in a focused pane, scroll"),
        ("g G", "First, last", ""),
        ("space ⌫", "Read on, back", "a screenful, and then the next page"),
        ("J K", "Scroll", "the text, whatever has the focus"),
        ("h l ← →", "Turn the page", "evidence, answers, probes, nearest, history"),
        ("tab", "Focus", "the next pane; the mouse works too"),
    ],
    "Find": [(each.shown_as, each.name, each.help) for each in FIND],
    "More": [*((each.shown_as, each.name, each.help) for each in MORE), ("ctrl+p", "Command palette", "")],
}

# With priority, Textual runs an action as it delivers the key, which `TurnTakingApp` counts on.
BINDINGS = (
    *(Binding(s.keys, s.action, s.name, priority=True) for s in COMMANDS),
    *(Binding(str(score), f"app.do('score', {score})", priority=True) for score in range(1, 6)),
    Binding("ctrl+c", "app.do('quit', 130)", priority=True),
    *READING,
)
