"""A recipe's study, `configs/<recipe>/_study.yml`: the rows of its two tables, and the paper's figures for them."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from paddlemine.common.errors import InputError
from paddlemine.common.text import Schema, read_versioned
from paddlemine.toolkit.config import shipped_folder

FORMAT = 1
FILE = "_study.yml"
RowName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")]  # also a folder's name


class Figures(Schema):
    """The paper's, on its own data and hardware. Scores are in percent."""

    score: float | None = None
    accuracy: float | None = None  # where the headline score is another
    parameters_m: float | None = None
    macs_g: float | None = None
    fps: float | None = None


class Balance(Schema):
    """The options of `data balance`."""

    share: float = Field(0.5, gt=0, le=1)
    paste: bool = True


class Row(Schema):
    title: str
    config: str  # a shipped name, or a path from the study's folder
    reference: RowName | None = None
    overrides: list[str] = Field(default_factory=list)
    start: Literal["any", "random", "pretrained"] = "any"  # the last two are for transfer off and on
    balance: Balance | None = None
    paper: Figures = Figures()


class Lacking(Schema):
    """A row of the paper that cannot be built."""

    title: str
    why: str
    paper: Figures = Figures()


class Table(Schema):
    rows: dict[RowName, Row] = Field(min_length=1)
    lacking: list[Lacking] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)

    @model_validator(mode="after")
    def _references_are_other_rows(self) -> Self:
        for name, row in self.rows.items():
            if row.reference and (row.reference == name or row.reference not in self.rows):
                raise ValueError(f"the reference of {name}, {row.reference}, is not another row of this table")
        return self

    def chosen(self, names: list[str]) -> list[str]:
        """These rows and their references, in the table's order; or all."""
        self.check_names(names, "--rows")
        wanted = {*names, *(self.rows[name].reference for name in names)} if names else self.rows
        return [name for name in self.rows if name in wanted]

    def check_names(self, names: list[str], where: str) -> None:
        if unknown := [name for name in names if name not in self.rows]:
            raise InputError(where, f"there is no row {', '.join(unknown)}.", f"Choose from: {', '.join(self.rows)}.")


class Study(Schema):
    format: int
    ablation: Table
    baselines: Table | None = None


def find_study(recipe: str) -> Path:
    """A study's YAML file, or a recipe's name."""
    shipped = {path.parent.name: path for path in sorted(shipped_folder().glob(f"*/{FILE}"))}
    if recipe in shipped:
        return shipped[recipe]
    if not Path(recipe).is_file():
        raise InputError(recipe, "there is no such study.", f"Give a study's file, or one of: {', '.join(shipped)}.")
    return Path(recipe).resolve()


def read_table(path: Path, baselines: bool) -> Table:
    study = read_versioned(path, Study, FORMAT, f"Correct the study. A shipped recipe's {FILE} is an example.")
    if not (table := study.baselines if baselines else study.ablation):
        raise InputError(path, "it has no `baselines` table.", "Leave out --baselines.")
    return table
