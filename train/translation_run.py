"""SE CycleGAN (Wang, Gao, Lin and Yuan, CVPR 2019): synthetic pictures made to look real, with their labels kept."""

import copy
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim import Adam

from counting.pictures import to_jpeg
from counting.sizing import Rgb
from train.checkpoint import TrainingState
from train.data.batches import select
from train.data.crops import load_fitted
from train.data.exports import write_labels
from train.data.sample import Sample
from train.data.unlabelled import find_stills, load_still
from train.devices import average_gradients, rank
from train.loop import Batch, Progress, fit
from train.losses import ssim
from train.networks.translators import discriminator, generator
from train.optimizers import rate_at, take_step
from train.recipe import Translation

OTHER = {"synthetic": "real", "real": "synthetic"}


class Pairs:
    """Unrelated crops from both domains. Like any batch, number n depends on the seed and n alone."""

    def __init__(self, recipe: Translation) -> None:
        self._recipe = recipe
        self.synthetic, self._real = select(recipe.translate.synthetic), find_stills(recipe.translate.real)

    def __getitem__(self, step: int) -> dict[str, Rgb]:
        rng, side = np.random.default_rng([self._recipe.seed, step, rank()]), self._recipe.translate.size

        def crop(rgb: Rgb) -> Rgb:
            rows, columns = (
                (rng.integers(max(length - side, 0) + 1) + np.arange(side)) % length for length in rgb.shape[:2]
            )
            return np.asarray(rgb[np.ix_(rows, columns[:: rng.choice([-1, 1])])])

        draws = rng.integers([len(self.synthetic), len(self._real)], size=(self._recipe.translate.batch, 2))
        return {
            "synthetic": np.stack([crop(load_fitted(self.synthetic[index])[0]) for index in draws[:, 0]]),
            "real": np.stack([crop(load_still(self._real[index])) for index in draws[:, 1]]),
        }


def train_translation(recipe: Translation, device: torch.device, progress: Progress) -> Path:
    """Returns the folder of the translated set."""
    spec, pairs = recipe.translate, Pairs(recipe)
    torch.manual_seed(recipe.seed)
    into = nn.ModuleDict({domain: generator(spec.width, spec.residuals) for domain in OTHER})
    judges = nn.ModuleDict({domain: discriminator(spec.width) for domain in OTHER})
    both = nn.ModuleList([into, judges]).to(device)
    state = TrainingState(
        both, average := copy.deepcopy(both), [Adam(part.parameters(), betas=(0.5, 0.999)) for part in both]
    )
    fit(state, recipe, pairs, partial(_step, state, recipe, into, judges), progress)
    if not rank():
        _write_translated(average.get_submodule("0.real"), pairs.synthetic, recipe.out / "translated")
    return recipe.out / "translated"


def _step(
    state: TrainingState, recipe: Translation, into: nn.ModuleDict, judges: nn.ModuleDict, batch: Batch
) -> dict[str, float]:
    def misjudged(domain: str, pictures: Tensor, as_true: bool) -> Tensor:
        return (judges[domain](pictures) - float(as_true)).square().mean()  # type: ignore[no-any-return]

    def learn(part: int, loss: Tensor) -> float:
        parameters = list((into, judges)[part].parameters())
        loss.backward(inputs=parameters)
        average_gradients(parameters)
        take_step([state.optimizers[part]], rate_at(state.step, recipe.schedule))
        return loss.item()

    true = {domain: _to_pixels(batch[domain]) for domain in OTHER}
    made = {domain: into[domain](true[other]) for domain, other in OTHER.items()}
    cycled = {domain: into[domain](made[other]) for domain, other in OTHER.items()}
    adversarial = torch.stack([misjudged(domain, made[domain], True) for domain in OTHER]).sum()
    cycle = torch.stack([functional.l1_loss(cycled[domain], true[domain]) for domain in OTHER]).sum()
    structure = torch.stack([1 - ssim(cycled[domain], true[domain]) for domain in OTHER]).sum()
    loss = learn(0, adversarial + recipe.translate.cycle_weight * cycle + recipe.translate.ssim_weight * structure)
    judging = [
        misjudged(domain, true[domain], True) + misjudged(domain, made[domain].detach(), False) for domain in OTHER
    ]
    return {
        "loss": loss,
        "judges": learn(1, torch.stack(judging).mean()),
        "cycle": cycle.item(),
        "1 - ssim": structure.item(),
    }


@torch.no_grad()
def _write_translated(into_real: nn.Module, samples: Sequence[Sample], folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    heads, device = {}, next(into_real.parameters()).device
    for number, sample in enumerate(samples):
        rgb, heads[f"{number:06}.jpg"] = load_fitted(sample)
        pixels = into_real(_to_pixels(torch.from_numpy(rgb)[None].to(device)))[0].permute(1, 2, 0)
        (folder / f"{number:06}.jpg").write_bytes(
            to_jpeg(((pixels + 1) * 127.5).round().byte().contiguous().cpu().numpy(), 95)
        )
    write_labels(folder, heads)


def _to_pixels(rgb: Tensor) -> Tensor:
    return rgb.permute(0, 3, 1, 2) / 127.5 - 1
