"""Rare classes topped up from another labelled set, whose classes are matched by name."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from paddlemine.common.console import say, track
from paddlemine.common.errors import InputError
from paddlemine.common.images import read_image
from paddlemine.data.balance.paste import Donor
from paddlemine.data.balance.split import TrainingSplit
from paddlemine.data.dataset import Boxes, Dataset
from paddlemine.data.names import class_key
from paddlemine.data.pictures import GLANCE, glance, look_alike


class Extra:
    """Only its training split is used, and of that no frame that `data` holds out."""

    def __init__(self, extra: Dataset, data: Dataset) -> None:
        own = {class_key(name): index for index, name in enumerate(data.classes)}
        self.ids = np.array([own.get(class_key(name), -1) for name in extra.classes])
        if (self.ids < 0).all():
            cause = f"none of its classes ({', '.join(extra.classes)}) is among {', '.join(data.classes)}."
            raise InputError("--extra", cause, "Import it with `data import --rename OLD=NEW`, and pass the result.")
        self.split = TrainingSplit(extra)
        self.unlabelled = [name for index, name in enumerate(data.classes) if index not in self.ids]
        if self.unlabelled:
            say(f"The extra set does not label {', '.join(self.unlabelled)}, so it lends objects, not whole frames.")
        held = [
            sample for name, count in data.splits.items() if count and name != "train" for sample in data.samples(name)
        ]
        glances = [glance(read_image(sample.image)) for sample in track(held, "Held-out frames", len(held))]
        self._held_out = np.reshape(glances, (len(held), GLANCE * GLANCE))

    def _is_new(self, frame: np.ndarray) -> bool:
        return not look_alike(self._held_out, glance(frame)).any()

    def frames(self, wanted: np.ndarray) -> Iterator[tuple[np.ndarray, Boxes]]:
        """Frames with a class of which `wanted` objects more are still needed.

        None from a set that lacks one of our classes: its unlabelled people would be learnt as empty road.
        """
        wanted = wanted.copy()
        for sample in [] if self.unlabelled else self.split.samples:
            ids = self.ids[sample.label.class_ids]
            boxes = Boxes(sample.label.xyxy[ids >= 0], ids[ids >= 0], sample.label.crowd[ids >= 0])
            if (wanted[boxes.class_ids] > 0).any() and self._is_new(frame := read_image(sample.image)):
                np.subtract.at(wanted, boxes.class_ids, 1)
                yield frame, boxes

    def donors(self, rare: np.ndarray, own: list[Donor], random: np.random.Generator) -> list[Donor]:
        """Its objects of the `rare` classes. Its camera is another, so each stands as one of ours does, if any."""
        found = [replace(donor, class_id=int(self.ids[donor.class_id]), small=False) for donor in self.split.donors()]
        found = [donor for donor in found if donor.class_id >= 0 and rare[donor.class_id]]
        new = {image for image in {donor.image for donor in found} if self._is_new(read_image(image))}
        models = [[donor for donor in own if donor.class_id == index] for index in range(len(rare))]
        placed = []
        for donor in (donor for donor in found if donor.image in new):
            like = models[donor.class_id] or [donor]
            model = like[random.integers(len(like))]
            placed.append(replace(donor, foot=model.foot, height=model.height))
        return placed
