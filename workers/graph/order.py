"""Which stages a run goes through, and in what order."""

from wordkiln.formats.manifest import Manifest

from .table import STAGES, Stage


def planned_stages(manifest: Manifest) -> list[Stage]:
    return stages_until(manifest, manifest.settings.until)


def stages_until(manifest: Manifest, until: str | None) -> list[Stage]:
    """In the table's order, except that a stage waits for all that it reads."""
    products = {name: stage.products(manifest) for name, stage in STAGES.items()}
    maker = {product.name: name for name in STAGES for product in products[name]}

    def with_sources(names: list[str]) -> list[str]:
        ordered: dict[str, None] = {}
        for name in names:
            sources = dict.fromkeys(maker[read] for product in products[name] for read in product.reads)
            ordered |= dict.fromkeys([*with_sources(list(sources)), name])
        return list(ordered)

    needed = with_sources([name for name, stage in STAGES.items() if stage.is_wanted or name == until])
    order = with_sources([name for name in STAGES if name in needed])
    end = order.index(until) + 1 if until else len(order)
    while end < len(order) and STAGES[order[end]].belongs_to == until:
        end += 1
    return [STAGES[name] for name in order[:end] if products[name]]
