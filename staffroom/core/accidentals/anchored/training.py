"""Training the anchored detector, by the paper's recipe or by a tuned one."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from staffroom.core.accidentals.anchored.bootstrapping import PatchBatch, Samples, bootstrap, cut_batch, originals
from staffroom.core.accidentals.anchored.examples import Examples
from staffroom.core.accidentals.anchored.network import Classifier, TwoNetworks, box_overlaps
from staffroom.core.music.vocabulary import STANDARD, Vocabulary
from staffroom.core.runtime import processes
from staffroom.core.runtime.devices import mixed_precision, pick_device
from staffroom.core.training.checkpoints import History
from staffroom.core.training.loop import Run, Step, train

_BATCH = 64

_PAPER_RATE = 1e-4
_PATIENCE_EPOCHS = 10
"""The paper's recipe stops after this many epochs without a better validation loss."""
_VALIDATION_SHARE = 0.1
"""The share of the examples that is kept aside for that."""
_CLASSIFIER_SHARE = 0.3
"""The share of the budget that goes to the second network. A judgement."""
_TUNED_RATE, _FURTHER_RATE = 2e-3, 4e-4
"""The tuned recipe's learning rate from nothing, and from an earlier network. Both are judgements."""
_LEAST_OVERLAP = 0.5
"""The paper's intersection over union, above which a box counts as right."""


@dataclass(frozen=True)
class Setting:
    """One cell of the paper's grid: the recipe, the bootstrapping method and how many samples it draws.

    `position` says whether the network is told where the note head is.
    """

    recipe: Literal["paper", "tuned"] = "tuned"
    method: str = "original"
    position: bool = True
    samples: int = 200_000


def train_anchored(
    examples: Examples, setting: Setting, run: Run, start: Classifier | None = None, vocabulary: Vocabulary = STANDARD
) -> nn.Module:
    """Train a network whose `forward(patches, heads)` gives an `AnchoredOutput`.

    Only the tuned recipe goes on from `start`, or learns another `vocabulary` than the paper's.
    """
    torch.manual_seed(run.seed)
    run = run.given(examples=examples, recipe=setting, starting_model=start)
    examples = examples.to(pick_device(run.device))
    if setting.recipe == "paper":
        return _train_as_published(examples[~examples.spare], setting, run)
    network = start or Classifier(setting.position, refine=True, vocabulary=vocabulary)
    batch_at = _batches(examples, setting, run.seed, distort=True)

    def loss_at(step: Step) -> Tensor:
        batch = batch_at(step)
        answer = network(batch.patches, batch.heads)
        misplaced = sum(
            (boxes - batch.boxes).abs().sum(1).mean() + (1 - box_overlaps(boxes, batch.boxes)).mean()
            for boxes in (answer.first_boxes, answer.boxes)
        )
        return functional.cross_entropy(answer.logits, batch.classes, label_smoothing=0.01) + misplaced

    train(network, loss_at, run, learning_rate=_FURTHER_RATE if start else _TUNED_RATE, weight_decay=0.05)
    run.finish()
    return network


def _train_as_published(examples: Examples, setting: Setting, run: Run) -> TwoNetworks:
    """Train the localiser by squared error, and then from its weights the classifier by cross-entropy."""
    order = torch.randperm(len(examples)).to(examples.classes.device)
    spared = math.ceil(_VALIDATION_SHARE * len(examples))
    validation = cut_batch(held := examples[order[:spared]], originals(held))
    batch_at = _batches(examples[order[spared:]], setting, run.seed, distort=False)
    networks = TwoNetworks(setting.position)

    def fit(network: nn.Module, loss_of: Callable[[PatchBatch], Tensor], part: Run) -> None:
        watch = EarlyStopping(network, lambda: loss_of(validation), math.ceil(setting.samples / _BATCH))
        train(
            network,
            lambda step: loss_of(batch_at(step)),
            part,
            learning_rate=_PAPER_RATE,
            weight_decay=0,
            anneal=False,
            stop=watch,
        )
        watch.keep_best()

    def misplacement(batch: PatchBatch) -> Tensor:
        return functional.mse_loss(networks.localiser(batch.patches, batch.heads)[0], batch.boxes)

    def misnaming(batch: PatchBatch) -> Tensor:
        return functional.cross_entropy(networks.classifier(batch.patches, batch.heads).logits, batch.classes)

    parts = run.part("localiser", 1 - _CLASSIFIER_SHARE), run.part("classifier", _CLASSIFIER_SHARE)
    fit(networks.localiser, misplacement, parts[0])
    networks.classifier.localiser.load_state_dict(networks.localiser.state_dict())
    fit(networks.classifier, misnaming, parts[1])
    for part in parts:
        part.finish()
    return networks


def _batches(examples: Examples, setting: Setting, seed: int, *, distort: bool) -> Callable[[Step], PatchBatch]:
    """A function that gives each step its batch. Steps and processes go through the samples in turn."""
    samples = bootstrap(examples, setting.method, setting.samples, seed)

    def batch_at(step: Step) -> PatchBatch:
        first = (step.number * processes.count() + processes.rank()) * _BATCH
        chosen = torch.arange(first, first + _BATCH, device=step.device) % setting.samples
        return cut_batch(examples, Samples(samples.examples[chosen], samples.windows[chosen]), distort=distort)

    return batch_at


class EarlyStopping:
    """Ends training when the validation loss has not fallen for ten epochs, and remembers the best weights."""

    def __init__(self, network: nn.Module, validation_loss: Callable[[], Tensor], steps_per_epoch: int) -> None:
        self._network, self._validation_loss, self._steps_per_epoch = network, validation_loss, steps_per_epoch
        self._least, self._best, self._idle_epochs = math.inf, network.state_dict(), 0

    def __call__(self, history: History) -> bool:
        """Whether to stop now. The validation loss is measured at the end of each epoch."""
        if history.steps % self._steps_per_epoch == 0:
            self._check()
            self._network.train()
        return self._idle_epochs >= _PATIENCE_EPOCHS

    def keep_best(self) -> None:
        """Check once more, and put the best weights so far back into the network."""
        self._check()
        self._network.load_state_dict(self._best)

    @torch.no_grad()
    def _check(self) -> None:
        self._network.eval()
        loss = float(self._validation_loss())
        self._idle_epochs += 1
        if loss < self._least:
            self._least, self._best, self._idle_epochs = loss, copy.deepcopy(self._network.state_dict()), 0


@torch.no_grad()
def measure(network: nn.Module, examples: Examples, device: str | None = None) -> dict[str, float]:
    """The shares of the examples that the network boxes and names rightly, each in its original window."""
    examples = examples[~examples.spare].to(pick_device(device))
    placed, named = [], []
    for chosen, windows in zip(*(part.split(256) for part in originals(examples)), strict=True):
        batch = cut_batch(examples, Samples(chosen, windows))
        with mixed_precision(windows.device):
            answer = network(batch.patches, batch.heads)
        placed.append(box_overlaps(answer.boxes, batch.boxes) > _LEAST_OVERLAP)
        named.append(answer.logits.argmax(1) == batch.classes)
    hits = torch.cat(placed).float()
    return {
        "localisation": float(hits.mean()),
        "classification": float(torch.cat(named).float().mean()),
        "accidental_localisation": float(hits[examples.classes > 0].mean()),
    }
