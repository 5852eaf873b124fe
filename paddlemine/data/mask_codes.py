"""What the values and colours of a set's masks stand for. No single mask can tell: 255 is a class or it is "ignore"."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from paddlemine.data.findings import Findings
from paddlemine.data.mask_files import EXPORT_AGAIN, WHITE, Code, grey_of
from paddlemine.data.names import BACKGROUND, IGNORED
from paddlemine.data.source import Label

BIT = Code(None, None)


def _voc_colour(index: int) -> int:
    """VOC deals the bits of an id out to red, green and blue in turn, from the top down."""
    return sum((index >> bit & 1) << (23 - bit % 3 * 8 - bit // 3) for bit in range(8))


VOC_IDS = {_voc_colour(index): index for index in (*range(32), WHITE)}


def _palette_ids(codes: Collection[Code]) -> dict[int, int]:
    """Id by colour, if the set's palettes agree. Otherwise each file has its own order, and only colours count."""
    pairs = {(colour, value) for value, colour in codes if value is not None and colour is not None}
    ids, greys = dict(pairs), [grey_of(colour) for colour, _ in pairs]
    repacked = all(grey is not None and (grey < 64 or grey == WHITE) for grey in greys)  # by a PNG optimiser
    return {} if repacked or not len(pairs) == len(ids) == len(set(ids.values())) else ids


def _colour_labels(colours: set[int], known: dict[int, int], count: int | None) -> Mapping[int, Label]:
    new = colours - set(known)
    if all(grey_of(colour) is not None for colour in new):
        return {**{colour: colour & 255 for colour in new}, **known}
    ids = [VOC_IDS.get(colour, -1) for colour in new]
    standard = all(VOC_IDS.get(colour) == index for colour, index in known.items()) and min(ids) >= 0
    if standard and all(index < (count or WHITE) or index == WHITE for index in ids):
        return {colour: VOC_IDS[colour] for colour in colours}
    return {**{colour: f"#{colour:06x}" if colour else 0 for colour in new}, **known}


def interpret(
    codes: Mapping[Code, Sequence[Path]],
    softened: Sequence[Path],
    names: Sequence[str] | None,
    colour_names: Mapping[int, str],
    renamed: Collection[str],
    findings: Findings,
) -> dict[Code, Label]:
    """A label for each code, given the files that use it. `names` are those that the ids will get, if any."""
    colours = {code.colour for code in codes if code.colour is not None}
    by_colour: Mapping[int, Label] = _colour_labels(colours, _palette_ids(codes), len(names) if names else None)
    if colours and colours <= set(colour_names):
        by_colour = colour_names
    labels: dict[Code, Label] = {
        code: (code.value or 0) if code.colour is None else by_colour[code.colour] for code in codes if code != BIT
    }
    if BIT in codes:
        others = set(labels.values()) - {0}
        labels[BIT] = others.pop() if len(others) == 1 else by_colour.get(0xFFFFFF, 1 if others else WHITE)
    # A blurred mask gives its colour only roughly, and has two classes at most.
    found = set(labels.values())
    if softened and len(found - {0}) > 1:
        values = ", ".join(sorted(map(str, found))[:10])
        for path in softened:
            findings.fault(path, f"its edges are smeared, in a set of more than two classes ({values}).", EXPORT_AGAIN)

    change: dict[Label, Label] = {}
    if any(str(label).startswith("#") for label in found) and by_colour is not colour_names:
        change = _name_colours(labels, codes, names, renamed, findings)
    elif WHITE in found and str(WHITE) not in renamed:
        change = {WHITE: 1 if found <= {0, WHITE} else IGNORED}
        if change[WHITE] == IGNORED:
            findings.note("Mask values left out of training and scoring (--rename 255=NAME makes a class)", WHITE)
        elif names and len(names) > 2:
            cause = f"the masks hold 0 and 255 only, so two classes, but {len(names)} are named."
            findings.fault(findings.root, cause, "Run `data import` with --rename 255=NAME to say which class 255 is.")
        else:
            findings.note("Masks of two classes", "255 is read as the foreground")
    return {code: change.get(label, label) for code, label in labels.items()}


def _name_colours(
    labels: Mapping[Code, Label],
    codes: Mapping[Code, Sequence[Path]],
    names: Sequence[str] | None,
    renamed: Collection[str],
    findings: Findings,
) -> dict[Label, Label]:
    """Colours that no palette numbers are their own names, or take `names` in the order red, green, blue."""
    found = set(labels.values())
    colours = sorted((label for label in found if isinstance(label, str)), key=lambda c: (c[5:], c[3:5], c[1:3]))
    unnamed = [colour for colour in colours if colour not in renamed]
    in_order: list[Label] = [0, *colours] if 0 in found else [*colours]
    if unnamed and (len(found) > len(in_order) or (names and (len(names) != len(in_order) or unnamed != colours))):
        remedy = 'Run `data import` with a name for each colour, as in --rename "#ff0000=miner".'
        for code in (code for code, label in labels.items() if label in unnamed):
            findings.fault(codes[code][0], f"nothing says which class its colour {labels[code]} is.", remedy)
    elif unnamed and names:
        for colour, name in zip(in_order, names, strict=True):
            findings.note("Colours named in order (check the preview; --rename corrects it)", colour or "black", name)
        return {colour: index for index, colour in enumerate(in_order)}
    return {} if names else {0: BACKGROUND}
