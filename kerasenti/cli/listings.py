"""`models`."""

from typing import TYPE_CHECKING, Annotated

import typer

from kerasenti.cli.printing import print_table, print_text

if TYPE_CHECKING:
    from kerasenti.settings.declaring import Setting


def models(
    name: Annotated[str | None, typer.Argument(help="A model whose settings to show.")] = None,
) -> None:
    """List the models, or one model's settings and defaults."""
    from kerasenti.settings.showing import shown
    from kerasenti.training.models import find, model_names

    if name is None:
        print_table([["Model", "What it is"], *([each, find(each).about] for each in model_names())])
        return
    model = find(name)
    rows = [
        [
            each.name,
            shown(each.default),
            f"{each.meaning} ({each.legal}){_only_when(each, model.settings)}".strip(),
        ]
        for each in model.settings.values()
    ]
    print_text(f"{model.name}: {model.about}\n")
    print_table([["Setting", "Default", "Meaning"], *rows])


def _only_when(setting: "Setting", settings: "dict[str, Setting]") -> str:
    from kerasenti.settings.declaring import requirements

    needed = requirements(setting, settings)
    return f". Only if {' and '.join(needed)}" if needed else ""
