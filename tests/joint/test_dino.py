"""On the real facebook/dinov2-small."""

import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest
from skimage import data
from sklearn.metrics import adjusted_rand_score

from seglab.core import InputError
from seglab.core.joint.baselines import DinoKMeans
from seglab.core.joint.dino import JointDino
from seglab.core.joint.dino_tokens import DinoTokens, unit_length
from seglab.core.joint.pictures import InMemory
from seglab.experiments.cache import CachingMapper, WorkCache

SMALL = DinoTokens(side=84)


@pytest.fixture
def transformers():
    return pytest.importorskip("transformers", reason='needs pip install ".[dino]"')


@dataclass
class Crop:
    image: np.ndarray
    name: str
    reads: int = 0

    def read(self, min_side=None):
        self.reads += 1
        return self.image

    def digest(self):
        return self.name


def test_the_tokens_are_the_networks(transformers):
    import torch

    image = data.astronaut()[:224, 100:324]
    pixels = torch.tensor((image / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225])
    network = transformers.AutoModel.from_pretrained(DinoTokens().model)
    output = network(pixels.float().permute(2, 0, 1)[None]).last_hidden_state
    expected = unit_length(output[0].detach().numpy())
    exact, quick = (DinoTokens(bfloat16=choice).of_image(image) for choice in (False, True))
    assert np.vecdot(unit_length(exact), expected).min() > 0.9999
    assert np.vecdot(unit_length(quick), expected).mean() > 0.99


@pytest.mark.usefixtures("transformers")
def test_both_methods_find_the_subjects_and_share_one_pass_of_the_network():
    photos = data.astronaut(), data.chelsea(), data.brick()[..., None]
    crops = [
        Crop(photo[shift : shift + 240, 80 + shift : 360], f"{number} {shift}")
        for shift in (0, 20, 40)
        for number, photo in enumerate(photos)
    ]
    cache = WorkCache("code", read=True)
    for seed, method in enumerate([JointDino(tokens=SMALL), DinoKMeans(tokens=SMALL)]):
        description = method.describe(crops, seed, CachingMapper(map, cache))
        assert adjusted_rand_score([0, 1, 2] * 3, method.group(description, 3, seed).labels) == 1
    cache.close()
    assert [crop.reads for crop in crops] == [1] * 9


@pytest.mark.usefixtures("transformers")
def test_odd_images_and_the_maps_that_are_shown(mosaics):
    blanks = [InMemory(np.zeros(shape, np.uint16)) for shape in [(1, 1, 1), (3, 700, 3)]]
    images = [*mosaics[:2], *blanks]
    description = JointDino(tokens=SMALL).describe(images, 0, map)
    np.testing.assert_array_equal(description.table[2], description.table[3])
    means = [description.segments.soft_map(each.image).mean(axis=(0, 1)) for each in images]
    np.testing.assert_allclose(description.mixtures, means, atol=1e-4)


@pytest.mark.usefixtures("transformers")
def test_a_folder_without_a_model_is_named(tmp_path, mosaics):
    with pytest.raises(InputError, match="could not be loaded"):
        DinoTokens(model=str(tmp_path))(mosaics[0])


def test_without_the_extra_the_error_gives_the_command():
    script = (
        "import sys, numpy; sys.modules['torch'] = None\n"
        "from seglab.core.joint.dino import JointDino\n"
        "JointDino().tokens.of_image(numpy.zeros((9, 9, 3), 'uint8'))"
    )
    error = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert 'InputError: DINOv2 needs torch. Install it with: pip install ".[dino]"' in error
