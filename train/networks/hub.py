"""Networks from timm, whose weights come from the Hugging Face hub."""

from typing import Any

import timm
from huggingface_hub import constants

MAX_TIMEOUT_S = 86_400


def timm_network(name: str, pretrained: bool, **options: Any) -> Any:
    # Some set HF_HUB_ETAG_TIMEOUT to years, to mean "for ever". The hub's client overflows on that as it connects.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, MAX_TIMEOUT_S)
    return timm.create_model(name, pretrained=pretrained, **options)
