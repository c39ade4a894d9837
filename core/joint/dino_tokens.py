"""DINOv2's tokens of one image. Torch is imported only when an image is run.

Oquab et al., "DINOv2: Learning Robust Visual Features without Supervision", 2023.
"""

import os
from functools import cache
from threading import Lock
from typing import Annotated, Any, ClassVar

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from seglab.core.errors import InputError
from seglab.core.images import unit_floats
from seglab.core.joint.pictures import rescaled, resized
from seglab.core.settings import Settings
from seglab.core.types import Floats, Image, ImageSource

_IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
_IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
_loading = Lock()


class DinoTokens(Settings):
    """A step that needs no seed, so a mapper may keep its results for other runs."""

    worth_caching: ClassVar[bool] = True

    model: str = "facebook/dinov2-small"
    """A DINOv2 model's name on the Hugging Face Hub, or the folder that holds one."""
    side: Annotated[int, Meta(ge=28, le=1036)] = 224
    """The whole image is resized to a square of this many pixels, less any part of a patch."""
    bfloat16: bool = True
    """Compute in bfloat16 where the processor has instructions for it; or else in float32."""

    def __call__(self, source: ImageSource) -> NDArray[np.float16]:
        """(1 + patches, D): the class token, then the square grid's patch tokens row by row."""
        return self.of_image(source.read(self.side))

    def of_image(self, image: Image) -> NDArray[np.float16]:
        with _loading:
            network = _load(self.model, self.bfloat16)
        import torch

        patches = self.side // network.config.patch_size
        side = patches * network.config.patch_size
        square = resized(rescaled(image, 2 * side), side, side)
        pixels = (unit_floats(square) - _IMAGENET_MEAN) / _IMAGENET_DEVIATION
        batch = torch.from_numpy(pixels).permute(2, 0, 1)[None]
        # The mapper spreads images over the cores, and sums must not depend on their number.
        torch.set_num_threads(1)
        with torch.inference_mode():
            output = network(pixel_values=batch.to(network.device, network.dtype))
        tokens = output.last_hidden_state[0].float().cpu().numpy()
        # Register tokens, in the models that have them, lie in between.
        return np.vstack([tokens[:1], tokens[-(patches**2) :]]).astype(np.float16)


def unit_length(tokens: Floats) -> Floats:
    vectors = tokens.astype(np.float32)
    return np.asarray(vectors / np.sqrt(np.vecdot(vectors, vectors))[..., None])


@cache
def _load(name: str, bfloat16: bool) -> Any:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    try:
        import torch
        import transformers
    except ImportError as error:
        raise InputError(
            f'DINOv2 needs {error.name}. Install it with: pip install ".[dino]"'
        ) from None
    transformers.logging.disable_progress_bar()
    try:
        network = transformers.AutoModel.from_pretrained(
            name, trust_remote_code=False, use_safetensors=True
        )
    except (OSError, ValueError) as error:
        reason = str(error).strip().splitlines()[0]
        raise InputError(f"The model {name!r} could not be loaded: {reason}") from None
    if not network.config.model_type.startswith("dinov2"):
        raise InputError(f"The model {name!r} is a {network.config.model_type}, not a DINOv2.")
    if torch.cuda.is_available():
        device, has_bfloat16 = "cuda", torch.cuda.is_bf16_supported()
    elif torch.backends.mps.is_available():
        device, has_bfloat16 = "mps", False
    else:
        device, has_bfloat16 = "cpu", torch.cpu._is_avx512_bf16_supported()
    return network.to(device, torch.bfloat16 if bfloat16 and has_bfloat16 else torch.float32).eval()
