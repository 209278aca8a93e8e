from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from models.weights import FORMAT, Manifest, load_weights, save_weights, stamp

THIRD = {"w": torch.full((3,), 1 / 3)}


def test_weights_come_back_in_float32_with_their_manifest(tmp_path):
    manifest = Manifest("e", "l", {"steps": 3})
    save_weights(tmp_path / "new", "answerer", {**THIRD, "count": torch.tensor(70_001)}, manifest)
    weights = load_weights(tmp_path / "new", "answerer", "e", "l")
    assert weights.manifest == manifest
    assert torch.equal(weights.tensors["w"], THIRD["w"].half().float())
    assert weights.tensors["count"].item() == 70_001


def test_full_precision_on_request(tmp_path):
    save_weights(tmp_path, "scorer", THIRD, Manifest("e"), half=False)
    assert torch.equal(load_weights(tmp_path, "scorer", "e").tensors["w"], THIRD["w"])


def test_weights_load_only_for_the_models_and_format_they_were_made_for(tmp_path):
    assert load_weights(tmp_path, "answerer", "e", "l") is None
    save_weights(tmp_path, "answerer", THIRD, Manifest("e", "l"))
    save_weights(tmp_path, "scorer", THIRD, Manifest("e"))
    assert load_weights(tmp_path, "answerer", "other", "l") is None
    assert load_weights(tmp_path, "answerer", "e", "other") is None
    assert load_weights(tmp_path, "scorer", "e", "any") is not None
    save_weights(tmp_path, "scorer", THIRD, Manifest("e", format=FORMAT + 1))
    assert load_weights(tmp_path, "scorer", "e") is None


@pytest.mark.parametrize("value", [float("nan"), 1e6])
def test_weights_that_float16_cannot_hold_are_refused_and_the_old_ones_stay(tmp_path, value):
    save_weights(tmp_path, "scorer", THIRD, Manifest("e"))
    before = stamp(tmp_path, "scorer")
    with pytest.raises(ValueError, match="tensor w is not finite"):
        save_weights(tmp_path, "scorer", {"w": torch.tensor([value])}, Manifest("e"))
    assert stamp(tmp_path, "scorer") == before


def test_stamp_changes_with_each_save_and_abandoned_files_go(tmp_path):
    (tmp_path / ".scorer.safetensors.0f").write_bytes(b"half a file")
    assert stamp(tmp_path, "scorer") is None
    for _ in range(3):
        before = stamp(tmp_path, "scorer")
        save_weights(tmp_path, "scorer", THIRD, Manifest("e"))
        assert stamp(tmp_path, "scorer") != before
    assert [path.name for path in tmp_path.iterdir()] == ["scorer.safetensors"]


def test_a_reader_never_sees_tensors_with_another_manifest(tmp_path):
    def save(version):
        tensors = {"w": torch.full((1000 + version,), float(version))}
        save_weights(tmp_path, "scorer", tensors, Manifest("e", notes={"version": version}))

    save(0)
    with ThreadPoolExecutor(1) as pool:
        saves = [pool.submit(save, version) for version in range(1, 50)]
        while not saves[-1].done():
            weights = load_weights(tmp_path, "scorer", "e")
            assert (weights.tensors["w"] == weights.manifest.notes["version"]).all()
    assert load_weights(tmp_path, "scorer", "e").manifest.notes == {"version": 49}
