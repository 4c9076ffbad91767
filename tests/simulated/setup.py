"""A workspace whose models are the simulated ones."""

from tests.factories import make_workspace

FAMILIES = {
    "writer": "a",
    "critic": "b",
    "weak": "c",
    "middle": "c",
    "strong": "c",
    "judge": "d",
    "judge2": "e",
    "judge3": "f",
}
PRICE = "price = { input = 1.0, output = 4.0, cached_input = 0.1, cache_write = 1.25 }"


def simulated_workspace(
    folder,
    url,
    toml="",
    *,
    settings=f"retries = 0\n{PRICE}",
    panel=("weak", "middle", "strong"),
    judges=("judge", "judge2", "judge3"),
):
    """`settings` goes into every model's table, and `toml` after the roles."""
    models = "".join(
        f'[models.{name}]\nprovider = "compatible"\nmodel = "{name}"\nbase_url = "{url}"\n'
        f'family = "{family}"\n{settings}\n'
        for name, family in FAMILIES.items()
    )
    roles = f'drafters = ["writer"]\ncritics = ["critic"]\npanel = {list(panel)}\njudges = {list(judges)}'
    return make_workspace(folder, f"{models}[roles]\n{roles}\n{toml}")
