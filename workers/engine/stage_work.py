"""What a stage does. A subclass gives `make`, and whichever of the other steps it has a use for."""

from wordkiln.formats.atomic import remove

from ..graph.products import Product
from .driver import Driver
from .stage_run import StageRun


class StageWork:
    def __init__(self, stage: str, driver: Driver) -> None:
        self.stage, self.driver = stage, driver
        self.folder, self.manifest = driver.folder, driver.manifest
        self.catalog, self.ledger = driver.catalog, driver.ledger

    def products_to_make(self) -> list[Product]:
        return self.catalog.to_make(self.stage)

    def check(self, products: list[Product]) -> None:
        """Find or fetch what the products need, or refuse. It comes first, and changes nothing."""

    def foresee(self) -> None:
        """Drop from the plan what cannot be made, or refuse. It runs before each stage up to this one."""

    def check_restart(self, reason: str) -> None:
        """Refuse if the stage may not throw its finished jobs away."""

    def prepare(self) -> None:
        """Runs once the folder has been changed to the new plan, before the first stage does."""

    def make_all(self, run: StageRun, products: list[Product]) -> None:
        for product in products:
            run.start_product(product)
            self.make(run, product)
            run.finish_product()
        remove(self.folder.unfinished(self.stage))

    def make(self, run: StageRun, product: Product) -> None:
        """Run the jobs that write the product's files."""
        raise NotImplementedError

    def discard(self) -> None:
        """Have every job done anew. The files stay, since another product of the stage may be current."""
        self.ledger.disown(self.stage)

    def set_aside_stale(self) -> None:
        """Move what is out of date from where users would take it for current."""
