import pytest
from helpers import paragraphs_of

from wordkiln.settings import EarlierReading


def srt_of(*cues):
    """None is a pause."""
    timed = ((at, f"00:{at // 12:02}:{at % 12 * 5:02},000", cue) for at, cue in enumerate(cues) if cue)
    return "".join(
        f"{at + 1}\n{time} --> {time[:7]}{int(time[7]) + 4},900\n{cue}\n\n" for at, time, cue in timed
    )


@pytest.mark.parametrize(
    ("cues", "paragraphs"),
    [
        (["The kiln\nwas lit", "{\\an8}<i>at dawn.</i>"], ["The kiln was lit at dawn."]),
        (
            ["- Is it\nhot\n- Yes. - Good", "-It is\n-5 outside."],
            ["Is it hot", "Yes.", "Good", "It is -5 outside."],
        ),
        (["[door slams]", "ANNA: (sighs) ♪ Tea &amp; cake ♪"], ["(sighs) Tea & cake"]),
        (["(sighs)\nIt was...", "...very hot -", "- in there."], ["It was very hot in there."]),
        (["The Kiln", None, "Part one", None, "of two."], ["The Kiln", "Part one of two."]),
        (["No!", "No!", "No!"], ["No! No! No!"]),
        (["the kiln", "the kiln\nwas lit", "was lit", "was lit\nat dawn"], ["the kiln was lit at dawn"]),
        (["The", "The kiln", "The kiln was", "lit", "lit today."], ["The kiln was lit today."]),
    ],
)
def test_cues_give_running_speech(tmp_path, cues, paragraphs):
    (tmp_path / "a").write_text(srt_of(*cues), encoding="utf-8-sig", newline="\r\n")
    assert paragraphs_of(tmp_path / "a")[0] == paragraphs


def test_webvtt_has_more_that_is_not_speech(tmp_path):
    (tmp_path / "a.vtt").write_text(
        "WEBVTT\nKind: captions\n\nSTYLE\n::cue { color: red }\n\n"
        "opening\n00:01.000 --> 00:02.000 align:start\n"
        "<v Ana>It<00:01.500><c> is</c>\n\nNOTE check this\n\nnext\n00:02.000 --> 00:03.000\n<v Ana>hot\n\n"
        "00:03.000 --> 00:04.000\n<v Rui>yes &lt; no\n"
    )
    assert paragraphs_of(tmp_path / "a.vtt")[0] == ["It is hot", "yes < no"]


def test_captions_without_full_stops_are_not_one_sentence(tmp_path):
    cues = [f"and then we fired kiln {number}" for number in range(100)]
    (tmp_path / "a.srt").write_text(srt_of(*cues))
    paragraphs = paragraphs_of(tmp_path / "a.srt")[0]
    assert " ".join(paragraphs) == " ".join(cues)
    assert max(len(paragraph.split()) for paragraph in paragraphs) < 70


def test_a_stored_run_keeps_reading_them_as_lines(tmp_path):
    (tmp_path / "a.srt").write_text(srt_of("It is hot."))
    assert len(paragraphs_of(tmp_path / "a.srt", EarlierReading)[0]) == 3
