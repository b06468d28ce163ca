import shutil

import pytest
from PIL import Image

from staffroom import Encoder, HattoriModel
from staffroom.sample_data.engraved import engraved_page, random_piece


def mung(symbols):
    def node(number, name, box, links):
        sides = "".join(f"<{tag}>{round(side)}</{tag}>" for tag, side in zip(TAGS, box, strict=True))
        return f"<Node><Id>{number}</Id><ClassName>{name}</ClassName>{sides}<Outlinks>{links}</Outlinks></Node>"

    nodes = [node(9999, "keySignature", (0, 0, 1, 1), " ".join(str(s.id) for s in symbols if s.key_signature))]
    for symbol in symbols:
        name = f"accidental{symbol.label.title().replace('_', '')}" if symbol.is_accidental else "noteheadFull"
        nodes.append(
            node(symbol.id, name, symbol.box, " ".join(str(s.id) for s in symbols if s.note_head == symbol.id))
        )
    return f"<Nodes>{''.join(nodes)}</Nodes>"


TAGS = ("Left", "Top", "Width", "Height")


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for writer in (1, 2, 12):
        (images := folder / "ideal" / f"w-{writer:02}" / "image").mkdir(parents=True)
        for piece in (1, 2):
            page = engraved_page(writer + 5 * piece, 2, zoom=1.6)
            Image.fromarray(page.ink).save(images / f"p{piece:03}.png")
            (folder / f"CVC-MUSCIMA_W-{writer:02}_N-{piece:02}_D-ideal.xml").write_text(mung(page.symbols))
    (folder / "piece.krn").write_text(random_piece(0, 4))
    return folder


def test_each_fold_of_writers_is_measured_by_an_encoder_that_never_saw_it(staffroom, data, tmp_path):
    command = ["evaluate", "writers", "--cvc-muscima", data, "--fold-models", tmp_path, "--steps", 2, "--json"]
    [figures] = staffroom(*command).results
    assert (figures["queries"], figures["top_3"], figures["hold_out_top_3"]) == (6, 1, 1)
    assert Encoder(tmp_path / "fold-0.safetensors").trained_on == {1, 2}
    staffroom("train", "writers", "--cvc-muscima", data, "--steps", 2, "--out", tmp_path / "fold-0.safetensors")
    assert "trained on writers of fold 0" in staffroom(*command).errors[0]


def test_writers_are_measured_on_the_users_folders(staffroom, hands_folder):
    [figures] = staffroom("evaluate", "writers", "--folders", hands_folder / "known", "--json").results
    assert (figures["queries"], figures["top_1"]) == (6, 1)


def test_hattoris_experiment_runs_on_a_small_folder_in_the_layout_of_the_writer_download(
    staffroom, hands_folder, tmp_path
):
    for writer, name in enumerate(["Anna", "Cy"], 1):
        (folder := tmp_path / "CVCMUSCIMA_WI" / "PNG_GT_BW" / f"w-{writer:02}").mkdir(parents=True)
        for piece, file in enumerate(
            [*sorted(hands_folder.glob(f"known/{name}/*")), hands_folder / "doubt" / f"{name}.png"], 1
        ):
            shutil.copy(file, folder / f"p{piece:03}.png")
    hattori = ["--method", "hattori", "--steps", 60, "--out", tmp_path / "net.safetensors"]
    [figures] = staffroom("evaluate", "writers", *hattori, "--cvc-muscima", tmp_path, "--json").results
    assert (figures["training_pages"], figures["queries"], figures["top_3"]) == (4, 2, 1)
    assert set(HattoriModel(tmp_path / "net.safetensors").curves) == {"training", "test"}
    staffroom("train", "writers", *hattori, "--steps", 2, "--folders", hands_folder / "known")
    command = ["writers", "identify", hands_folder / "doubt" / "Bo.png", "--method", "hattori", "--json"]
    [result] = staffroom(*command, "--model", tmp_path / "net.safetensors").results
    assert sum(rank["votes"] for rank in result["ranking"]) == len(result["patches"]) > 20
    assert "has not been trained" in staffroom(*command).errors[0]
