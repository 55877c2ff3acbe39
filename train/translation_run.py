"""SE CycleGAN (Wang, Gao, Lin and Yuan, CVPR 2019): synthetic pictures made to look real, with their labels kept."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim import Adam, Optimizer

from counting.pictures import to_jpeg
from train.augmentation.randomness import Randomness
from train.augmentation.warping import to_bytes, warp
from train.batches import Batch, draw_batch
from train.checkpoint import TrainingState
from train.data.exports import write_labels
from train.data.placement import Placement
from train.data.sample import Sample, load_fitted
from train.data.selection import select
from train.data.unlabelled import Still, VideoReader, find_stills
from train.devices import average_gradients, rank, to_device
from train.loop import Figures
from train.losses import ssim
from train.networks.translators import discriminator, generator
from train.optimizers import take_step
from train.picture_store import HeldPicture, PictureStore
from train.recipe import Translate, Translation
from train.resumable import Progress, fit

OTHER = {"synthetic": "real", "real": "synthetic"}


@dataclass(frozen=True, slots=True)
class UnpairedCrops:
    """Gives `synthetic` and `real`: unrelated crops of both domains, (crop, 3, side, side) from -1 to 1."""

    store: PictureStore
    synthetic: Sequence[Sample]
    real: Sequence[Still]
    count: int
    side: int

    def __call__(self, random: Randomness) -> Batch:
        rng = random.host
        synthetic = [self.synthetic[index] for index in rng.integers(len(self.synthetic), size=self.count)]
        real = [self.real[index] for index in rng.integers(len(self.real), size=self.count)]
        return {
            "synthetic": self._crops([self.store.labelled(sample) for sample in synthetic], rng),
            "real": self._crops([self.store.unlabelled(still) for still in real], rng),
        }

    def _crops(self, pictures: Sequence[HeldPicture], rng: np.random.Generator) -> Tensor:
        return 2 * warp([each.rgb for each in pictures], [self._place(each, rng) for each in pictures]) - 1

    def _place(self, picture: HeldPicture, rng: np.random.Generator) -> Placement:
        """On whole pixels, so that nothing is blurred."""
        room = np.maximum(picture.layout.size_xy - self.side, 0).astype(int)
        return Placement(rng.integers(room + 1) + self.side / 2, np.diag([rng.choice([-1.0, 1.0]), 1]), self.side)


def train_translation(recipe: Translation, device: torch.device, videos: VideoReader, progress: Progress) -> Path:
    """Returns the folder of the translated set."""
    spec, store = recipe.translate, PictureStore(device, recipe.picture_memory_gb)
    crops = UnpairedCrops(store, select(spec.synthetic), find_stills(spec.real, videos), spec.batch, spec.size)
    torch.manual_seed(recipe.seed)
    generators = nn.ModuleDict({domain: generator(spec.width, spec.residuals) for domain in OTHER})  # into a domain
    discriminators = nn.ModuleDict({domain: discriminator(spec.width) for domain in OTHER})
    both = nn.ModuleList([generators, discriminators]).to(device)
    optimizers: list[Optimizer] = [Adam(part.parameters(), betas=(0.5, 0.999), fused=True) for part in both]
    state = TrainingState(both, copy.deepcopy(both), optimizers)
    batches = partial(draw_batch, [crops], recipe.seed, device=device)
    fit(state, recipe, batches, partial(_learn, spec, generators, discriminators, state.optimizers), progress)
    if not rank():
        _write_translated(state.average.get_submodule("0.real"), crops.synthetic, recipe.out / "translated")
    return recipe.out / "translated"


def _learn(
    spec: Translate,
    generators: nn.ModuleDict,
    discriminators: nn.ModuleDict,
    optimizers: Sequence[Optimizer],
    true: Batch,
    learning_rate: float | Tensor,
) -> Figures:
    def error(domain: str, pictures: Tensor, as_true: bool) -> Tensor:
        return (discriminators[domain](pictures) - float(as_true)).square().mean()  # type: ignore[no-any-return]

    def descend(loss: Tensor, networks: nn.Module, optimizer: Optimizer) -> None:
        parameters = list(networks.parameters())
        loss.backward(inputs=parameters)
        average_gradients(parameters)
        take_step([optimizer], learning_rate)

    made = {domain: generators[domain](true[other]) for domain, other in OTHER.items()}
    cycled = {domain: generators[domain](made[other]) for domain, other in OTHER.items()}
    adversarial = torch.stack([error(domain, made[domain], True) for domain in OTHER]).sum()
    cycle = torch.stack([functional.l1_loss(cycled[domain], true[domain]) for domain in OTHER]).sum()
    structure = torch.stack([1 - ssim(cycled[domain], true[domain]) for domain in OTHER]).sum()
    identity = _identity_loss(generators, true) if spec.identity_weight else torch.zeros_like(cycle)
    loss = adversarial + spec.cycle_weight * cycle + spec.ssim_weight * structure + spec.identity_weight * identity
    descend(loss, generators, optimizers[0])

    errors = [error(domain, true[domain], True) + error(domain, made[domain].detach(), False) for domain in OTHER]
    discriminators_loss = torch.stack(errors).mean()
    descend(discriminators_loss, discriminators, optimizers[1])
    return {
        "loss": loss,
        "discriminators": discriminators_loss,
        "cycle": cycle,
        "identity": identity,
        "1 - ssim": structure,
    }


def _identity_loss(generators: nn.ModuleDict, true: Batch) -> Tensor:
    """Two generators that both make negatives close the cycle as well as any. Only this term tells them apart."""
    return torch.stack([functional.l1_loss(generators[domain](true[domain]), true[domain]) for domain in OTHER]).sum()


@torch.no_grad()
def _write_translated(into_real: nn.Module, samples: Sequence[Sample], folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    heads, device = {}, next(into_real.parameters()).device
    for number, sample in enumerate(samples):
        name = f"{number:06}.jpg"
        rgb, heads[name] = load_fitted(sample)
        translated = into_real(to_device(rgb[None], device).permute(0, 3, 1, 2) / 127.5 - 1)
        (folder / name).write_bytes(to_jpeg(to_bytes((translated + 1) / 2)[0].cpu().numpy(), 95))
    write_labels(folder, heads)
