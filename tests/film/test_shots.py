import numpy as np
import pytest

from seglab.core.film import motion, shots
from seglab.core.film.scenes import find_scenes
from seglab.core.film.shots import find_shots
from seglab.datasets.generated_films import Take, first_frames

SIZE = (128, 72)


def film(takes):
    return np.array([frame for take in takes for frame in take.frames(SIZE)], np.float32)


def starts(frames):
    noise = np.random.default_rng(0).normal(0, 1.5, (*frames.shape[:3], 1))
    found = list(find_shots((frames + noise).clip(0, 255).astype(np.uint8)))
    ends = [shot.last_frame + 1 for shot in found]
    assert [shot.first_frame for shot in found] + [len(frames)] == [0, *ends]
    return [0, *ends[:-1]]


def takes_of(photos, length=20, **camera):
    return [Take(photo, length, seed=seed, **camera) for seed, photo in enumerate(photos)]


CAMERAS = {
    "still": {"pan": 0},
    "pan": {"pan": 0.03},
    "fast pan": {"pan": 0.12, "view": 0.4},
    "zoom": {"zoom": 0.03},
    "shake": {"shake": 0.02},
}


@pytest.mark.parametrize("camera", CAMERAS.values(), ids=CAMERAS)
def test_cuts_fall_on_the_exact_frame_under_camera_motion(photos, camera):
    takes = takes_of(photos, **camera)
    assert starts(film(takes)) == first_frames(takes)


@pytest.mark.parametrize("camera", CAMERAS.values(), ids=CAMERAS)
def test_a_film_without_cuts_is_one_shot(photos, camera):
    assert starts(film([Take(photos[0], 120, **{"view": 0.35, **camera})])) == [0]


LOOKS = {
    "grey": lambda frames: frames.mean(axis=3, keepdims=True),
    "dark": lambda frames: frames / 5,
    "letterbox": lambda frames: np.pad(frames, ((0, 0), (20, 20), (0, 0), (0, 0))),
    "pillarbox": lambda frames: np.pad(frames, ((0, 0), (0, 0), (50, 50), (0, 0))),
    "upright": lambda frames: frames.swapaxes(1, 2),
    "repeated frames": lambda frames: frames[np.arange(len(frames)) // 4 * 4],
    "changing exposure": lambda frames: (frames.T * (1 + np.sin(np.arange(140) / 2) / 4)).T,
}


@pytest.mark.parametrize("look", LOOKS.values(), ids=LOOKS)
def test_cuts_are_found_in_any_look(photos, look):
    takes = takes_of(photos, pan=0.02)
    assert starts(look(film(takes))) == first_frames(takes)


def test_neighbours_with_the_same_colours(photos):
    photo = photos[1]
    takes = takes_of([photo, photo[::-1], photo[:, ::-1]], view=0.9)
    assert starts(film(takes)) == first_frames(takes)


@pytest.mark.parametrize("length", [2, 3, 5])
def test_very_short_shots(photos, length):
    takes = takes_of(photos, length)
    assert starts(film(takes)) == first_frames(takes)


@pytest.mark.parametrize("flash", [np.s_[:1], np.s_[1:2], np.s_[9:10], np.s_[9:11], np.s_[-1:]])
@pytest.mark.parametrize(("gain", "level"), [(0, 255), (0, 0), (1.5, 80)])
def test_a_flash_is_no_cut(photos, flash, gain, level):
    frames = film([Take(photos[1], 20, pan=0.02)])
    frames[flash] = gain * frames[flash] + level
    assert starts(frames) == [0]


def test_a_flash_at_a_cut_gives_one_cut(photos):
    frames = film(takes_of(photos[:2]))
    frames[20] = 255
    assert starts(frames) in ([0, 20], [0, 21])


@pytest.mark.parametrize(("length", "level"), [(4, 0), (15, 0), (10, 255)])
def test_a_fade_between_shots_is_one_cut_and_at_the_ends_none(photos, length, level):
    strength = (np.minimum(np.arange(50), np.arange(50)[::-1]) / length).clip(max=1)
    frames = level + ((film(takes_of(photos[:2], 50)) - level).T * np.tile(strength, 2)).T
    assert starts(frames) == pytest.approx([0, 50], abs=3)


def test_black_between_hard_cuts_is_a_shot(photos):
    frames = film(takes_of(photos[:3]))
    frames[20:40] = 0
    assert starts(frames) == [0, 20, 40]


@pytest.mark.parametrize("length", [2, 10, 30])
def test_a_dissolve_is_one_cut(photos, length):
    first, second = (film([take]) for take in takes_of(photos[:2], 80, pan=0.003))
    share = (0.5 + (np.arange(80) - 40) / length).clip(0, 1)
    frames = first + ((second - first).T * share).T
    assert starts(frames) == pytest.approx([0, 40], abs=length / 3 + 1)


def test_a_pan_from_one_thing_to_another_is_no_dissolve(photos):
    assert starts(film([Take(photos[3], 100, pan=0.08, view=0.25, seed=2)])) == [0]


def test_a_pan_across_black_is_no_fade(photos):
    wall = np.hstack([photos[1][100:172, :200], np.zeros((72, 150, 3)), photos[2][100:172, :200]])
    assert starts(np.array([wall[:, left : left + 128] for left in range(0, 420, 6)])) == [0]


def test_plain_colours():
    colours = np.repeat([[200, 30, 30], [30, 30, 200], [30, 160, 30]], 10, axis=0)
    assert starts(np.tile(colours[:, None, None], (1, 8, 8, 1))) == [0, 10, 20]


@pytest.mark.parametrize("shape", [(1, 1, 1, 3), (2, 9, 9, 3), (40, 36, 64, 3)])
def test_blank_and_tiny_films_are_one_shot(shape):
    (shot,) = find_shots(np.zeros(shape, np.uint8))
    assert (shot.first_frame, shot.last_frame) == (0, shape[0] - 1)
    assert find_scenes([shot.samples]).tolist() == [0]


def test_static_is_one_shot():
    assert starts(np.random.default_rng(0).uniform(0, 255, (60, 72, 128, 3))) == [0]


def test_no_frames_give_no_shots():
    assert not list(find_shots([]))


@pytest.mark.parametrize("reel_frames", [200, 231, 500])
def test_the_joins_between_reels_leave_no_trace(photos, monkeypatch, reel_frames):
    monkeypatch.setattr(shots, "REEL_FRAMES", reel_frames)
    lengths = [70, 66, 3, 28, 300, 33]
    takes = [Take(photo, length) for photo, length in zip(photos, lengths, strict=False)]
    frames = film(takes).astype(np.uint8)
    found = list(find_shots(frames))
    assert [shot.first_frame for shot in found] == first_frames(takes)
    assert found[-1].last_frame == 499
    for shot in found:
        own = frames[shot.first_frame : shot.last_frame + 1]
        assert (own == shot.key_picture).all(axis=(1, 2, 3)).any()


@pytest.mark.parametrize("order", [[0, 1, 0, 2, 1, 3, 0, 4], [0, 1, 2, 3, 4], [0, 1] * 6])
def test_recurring_shots_share_a_scene(photos, order):
    frames = film(takes_of([photos[index] for index in order], view=0.85)).astype(np.uint8)
    assert find_scenes([shot.samples for shot in find_shots(frames)]).tolist() == order


def test_black_bars_do_not_join_scenes(photos):
    frames = np.pad(film(takes_of(photos[:4])), ((0, 0), (0, 0), (150, 150), (0, 0)))
    found = find_shots(frames.astype(np.uint8))
    assert find_scenes([shot.samples for shot in found]).tolist() == [0, 1, 2, 3]


def test_a_shift_and_a_change_of_exposure_match_but_another_picture_does_not():
    first, other = np.random.default_rng(0).uniform(60, 200, (2, 36, 64)).astype(np.float32)
    details = motion.details(np.array([first, np.roll(first, (1, -2), (0, 1)) / 2, other]))
    shares = [np.divide(*motion.mismatch(details[0], detail)) for detail in details]
    assert shares[0] == 0
    assert shares[1] < 0.2
    assert shares[2] > 1
