from functools import partial

import av
import numpy as np
import pytest

from counting.sizing import Size
from ingest import decoder as decoding
from ingest.address import Address
from ingest.cadence import Cadence, Pace
from ingest.connection import connect, packets
from ingest.decoder import Decoder
from ingest.playback import Playback
from ingest.sampler import sample
from ingest.scaler import Scaler
from ingest.source import Source
from tests.support.clips import number_of, numbered_clip

STRUCTURES = [
    ("h264", "bframes=0"),
    ("h264", "bframes=3:b-adapt=0"),
    ("h264", "bframes=2:b-adapt=0:open-gop=1"),
    ("h264", "bframes=0:slices=3:cqm=jvt"),
    ("h264", "bframes=0:intra-refresh=1"),
    ("hevc", "bframes=0"),
    ("hevc", "bframes=3:b-adapt=0:open-gop=1"),
]


def sampled(clip, pace, tamper=lambda index, packet: packet):
    """(packet index, frame number) of each sample, after checking its pixels against a full decode."""
    with av.open(str(clip)) as container:
        whole = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    found = []
    with connect(Address.of_file(clip)) as stream:
        cadence, decoder = Cadence(), Decoder(stream)
        for index, original in enumerate(packets(stream)):
            packet = tamper(index, original)
            if packet is not None and (picture := sample(packet, index / 25, pace, cadence, decoder)):
                rgb = picture.to_ndarray(format="rgb24")
                assert np.array_equal(rgb, whole[number_of(rgb)]), f"a damaged picture at packet {index}"
                found.append((index, number_of(rgb)))
    return found, decoder


@pytest.mark.parametrize(("codec", "tuning"), STRUCTURES)
@pytest.mark.parametrize("interval_s", [2, 1, 0.4, 0])
def test_samples_are_exact_fresh_and_on_pace(tmp_path, codec, tuning, interval_s):
    found, decoder = sampled(numbered_clip(tmp_path / "c.ts", 250, codec, 2, tuning), Pace(interval_s))
    settled = [index for index, _ in found if index >= 100]
    assert len(settled) == pytest.approx(6 / (interval_s or 0.04), abs=1)
    assert all(index - number <= 12 for index, number in found)
    assert decoder.damaged == 0


@pytest.mark.parametrize("codec", ["h264", "hevc"])
@pytest.mark.parametrize("harm", ["lost", "cut", "lost keyframe"])
def test_nothing_is_counted_between_damage_and_the_next_keyframe(tmp_path, codec, harm):
    harmed = 25 if harm == "lost keyframe" else 30

    def tamper(index, packet):
        return packet if index != harmed else av.Packet(bytes(packet)[: packet.size // 2]) if harm == "cut" else None

    found, decoder = sampled(numbered_clip(tmp_path / "c.ts", 75, codec), Pace(0), tamper)
    assert [index for index, _ in found if harmed <= index < 50] == []
    assert len([index for index, _ in found if index >= 50]) == 25
    assert decoder.damaged == 1


@pytest.mark.parametrize("gop_s", [0.96, 1, 1.04])
def test_an_open_group_is_read_whether_or_not_pictures_lead_its_keyframe_and_damage_in_it_is_noticed(tmp_path, gop_s):
    clip = numbered_clip(tmp_path / "c.ts", 125, gop_s=gop_s, tuning="bframes=2:b-adapt=0:open-gop=1")
    found, decoder = sampled(clip, Pace(0.4))
    assert (len(found) >= 12, decoder.damaged) == (True, 0)
    for harmed in (57, 58, 59):
        found, decoder = sampled(clip, Pace(0), partial(cut_in_half, harmed))
        assert decoder.damaged == 1


def cut_in_half(harmed, index, packet):
    return av.Packet(bytes(packet)[: packet.size // 2]) if index == harmed else packet


@pytest.mark.parametrize("tuning", ["bframes=0", "bframes=0:wpp=0"])
def test_hevc_keyframes_that_lack_their_end_are_noticed_wherever_they_are_cut(tmp_path, tuning):
    """Without wavefronts, which few cameras use, FFmpeg by itself notices hardly any."""
    with connect(Address.of_file(numbered_clip(tmp_path / "c.ts", 25, "hevc", 0.2, tuning))) as stream:
        keyframes, missed = [bytes(packet) for packet in packets(stream) if packet.is_keyframe], []
        for data in keyframes:
            picture_bytes = len(data.rpartition(b"\0\0\1")[2])
            for lost_share in np.linspace(0.1, 0.9, 10):
                cut, decoder = av.Packet(len(data) - round(picture_bytes * lost_share)), Decoder(stream)
                cut.update(data[: cut.size])
                cut.is_keyframe = True
                decoder.add(cut)
                missed.append(decoder.picture() is not None)
    assert len(missed) == 50
    assert sum(missed) <= 2


@pytest.mark.parametrize("gop", [16, 17, 18, 49, 50, 51])
@pytest.mark.parametrize("tuning", ["bframes=0", "bframes=0:interlaced=1", "bframes=2:b-adapt=0"])
def test_a_lost_keyframe_is_noticed_whatever_number_the_next_picture_has(tmp_path, gop, tuning):
    clip = numbered_clip(tmp_path / "c.ts", 3 * gop + 9, gop_s=gop / 25, tuning=tuning)
    found, decoder = sampled(clip, Pace(0), lambda index, packet: None if index == 2 * gop else packet)
    assert [index for index, _ in found if 2 * gop <= index < 3 * gop] == []
    assert (found[-1][0], decoder.damaged) == (3 * gop + 8, 1)


def test_the_first_keyframe_to_be_lost_is_noticed_by_a_repeated_number(tmp_path):
    clip = numbered_clip(tmp_path / "c.ts", 110, gop_s=2)
    found, _ = sampled(clip, Pace(0), lambda index, packet: None if index == 50 else packet)
    assert [index for index, _ in found] == [*range(50), *range(100, 110)]


@pytest.mark.parametrize("tuning", ["bframes=0", "bframes=0:intra-refresh=1"])
def test_joining_within_a_group_waits_for_a_whole_picture(tmp_path, tuning):
    clip = numbered_clip(tmp_path / "c.ts", 200, tuning=tuning)
    found, _ = sampled(clip, Pace(1), lambda index, packet: packet if index > 10 else None)
    assert found[0][0] >= 25
    assert len(found) >= 5


def test_a_smart_codec_is_read_at_its_pace_in_bounded_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_HELD_BYTES", 20_000)
    clip, most_held = numbered_clip(tmp_path / "c.ts", 250, gop_s=120), 0
    assert [number for _, number in sampled(clip, Pace(4))[0]] == [0, 100, 200]
    with connect(Address.of_file(clip)) as stream:
        decoder = Decoder(stream)
        for packet in packets(stream):
            decoder.add(packet)
            most_held = max(most_held, decoder._held_bytes)
        assert number_of(decoder.picture().to_ndarray(format="rgb24")) == 249
    assert most_held <= 20_000


@pytest.mark.gpu
@pytest.mark.parametrize(("codec", "tuning"), STRUCTURES)
@pytest.mark.parametrize("pace", [Pace(1), Pace(0.4, paired=True)])
def test_the_gpu_gives_the_frames_of_a_full_decode_on_the_cpu(tmp_path, codec, tuning, pace):
    if not decoding.gpu_can_decode():
        pytest.skip("no NVIDIA decoder")
    assert sampled_with_device(tmp_path, codec, tuning, pace, gpu=True) == "cuda"


def test_the_same_holds_with_no_gpu(tmp_path):
    assert sampled_with_device(tmp_path, "h264", "bframes=0", Pace(0.4, paired=True), gpu=False) == "cpu"


def sampled_with_device(folder, codec, tuning, pace, gpu):
    clip, scaler = numbered_clip(folder / "c.ts", 125, codec, 1, tuning, Size(320, 256)), Scaler(lambda *_: (288, 224))
    with av.open(str(clip)) as container:
        whole = [scaler.rgb(frame).astype(int) for frame in container.decode(video=0)]
    played = Playback([clip], Source(Address.of_file(clip), gpu=gpu), pace, lambda *_: (288, 224))
    frames = [frame for _, frame in played if frame]
    assert len(frames) >= 4 / pace.interval_s
    assert any(frame.pair for frame in frames) == pace.paired
    for frame in frames:
        assert np.abs(frame.rgb - whole[number := number_of(frame.rgb)]).mean() < 1
        if pair := frame.pair:
            assert (number_of(pair.first), number_of(pair.second)) == (number, number + round(25 * pair.gap_s))
    return played.facts.decoder
