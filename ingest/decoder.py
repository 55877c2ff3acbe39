"""Decoding only the packets that a wanted picture depends on, and never handing out a damaged one."""

import logging
from collections import deque
from functools import cache
from typing import cast

import av
from av.codec.hwaccel import HWAccel
from av.video import VideoStream
from av.video.codeccontext import VideoCodecContext

from ingest.bitstream import Bitstream
from ingest.connection import MAX_PIXELS, Packet
from ingest.ffmpeg_log import logged_damage
from ingest.h264 import Continuity, is_plain_intra
from ingest.hevc import guarded
from ingest.timing import KeyframeRhythm

log = logging.getLogger(__name__)

MAX_HELD_BYTES = 8 * 2**20
MAX_UNFILTERED_PICTURES = 16  # after a keyframe; the error grows with each
GPU_CODECS = ("h264", "hevc")
# All cameras share the device's primary context, since one of their own would take about 400 MB each.
# FFmpeg may not fall back by itself, or we could not tell which decoder is at work.
# Pictures stay on the GPU until they are scaled, since most are decoded only for the sake of later ones.
CUDA = HWAccel("cuda", allow_software_fallback=False, options={"primary_ctx": "1"}, is_hw_owned=True)


class Decoder:
    """`add` every packet; call `advance` or `picture` only when one is needed."""

    def __init__(self, stream: VideoStream, gpu: bool = False) -> None:
        self.codec: str = stream.cctx.codec.canonical_name
        self._stream_context, self._bitstream = stream.cctx, Bitstream(stream)
        self._strict, self._loop_filter = True, True
        self._decoded_by_group = deque([0], maxlen=3)
        self.will_shrink = False  # its pictures, by so much that the edges of their blocks do not show
        self._context = self._open(gpu and self.codec in GPU_CODECS and gpu_can_decode())
        self._continuity = Continuity() if self.codec == "h264" else None
        self._rhythm = KeyframeRhythm(stream.time_base)
        self._held: list[Packet] = []
        self._held_bytes = 0
        self._skipped = False  # packets were left out, so the context's state is of no use
        self._restart_pts: int | None = None
        self._keyframes_stand_alone = True
        self.intact = False  # every packet since the last keyframe is here, and sound
        self.damaged = 0

    @property
    def device(self) -> str:
        return "cuda" if self._context.is_hwaccel else "cpu"

    @property
    def pixel_aspect(self) -> float:
        """The width over the height of a pixel in the last picture."""
        return self._bitstream.pixel_aspect(self._context)

    def add(self, packet: Packet) -> None:
        self._bitstream.inspect(packet)
        if self._rhythm.lost_keyframe_before(packet) and self.intact:
            self.damaged += 1
            self.abandon()
        if packet.is_keyframe:
            if self._keyframes_stand_alone or not self.intact:
                if self._held or not self.intact:
                    self._skipped = True
                self._forget()
                self._choose_loop_filter()
                self._allow_open_group()
            self.intact = True
        if self.intact:
            self._held.append(packet)
            self._held_bytes += packet.size
            if self._held_bytes > MAX_HELD_BYTES or (packet.is_keyframe and not self._keyframes_stand_alone):
                self.advance()

    def abandon(self) -> None:
        """Give up on everything before the next keyframe."""
        self.intact = False
        self._forget()

    def advance(self) -> None:
        """Decode what is held, except for pictures that nothing refers to."""
        self._decode(show_last=False)

    def picture(self) -> av.VideoFrame | None:
        """The newest whole picture. A stream with B-frames gives one from a few packets back, or none yet."""
        held = self._held
        fresh_start = self._keyframes_stand_alone and len(held) == 1 and held[0].is_keyframe
        frame = self._decode(show_last=True)
        if frame or not (fresh_start and self.intact):
            return frame
        # The decoder keeps the keyframe back for reordering. Force it out, and hold it for any sample that follows.
        frame = self._run(None)
        self._held, self._held_bytes, self._skipped = held, held[0].size, True
        if frame is None and self.intact:
            # Intra refresh: a picture builds up over many packets, so none may be left out.
            self._keyframes_stand_alone = False
        return frame

    def _choose_loop_filter(self) -> None:
        """It takes a fifth of the time. Pictures that build on unfiltered ones drift, so only a few in a row may."""
        few = max(self._decoded_by_group) <= MAX_UNFILTERED_PICTURES and self._keyframes_stand_alone
        self._decoded_by_group.append(0)
        wanted = not (few and self.will_shrink)
        if wanted != self._loop_filter and self.codec in GPU_CODECS and not self._context.is_hwaccel:
            self._loop_filter, self._skipped = wanted, True
            self._context = self._open(gpu=False)

    def _allow_open_group(self) -> None:
        """Entering one, FFmpeg objects to references that nothing uses. Less strict, it still logs real damage."""
        if self._strict and self.codec == "h264" and is_plain_intra(self._bitstream.slice_start):
            self._strict, self._skipped = False, True
            self._context = self._open(self._context.is_hwaccel)

    def _decode(self, show_last: bool) -> av.VideoFrame | None:
        held, frame = self._held, None
        self._forget()
        self._decoded_by_group[-1] += len(held)
        if held and self._skipped:
            self._context.flush_buffers()
            self._skipped, self._restart_pts = False, held[0].pts
        for packet in held:
            self._context.skip_frame = "DEFAULT" if show_last and packet is held[-1] else "NONREF"
            frame = self._run(packet) or frame
            if not self.intact:
                return None
        return frame

    def _run(self, packet: Packet | None) -> av.VideoFrame | None:
        try:
            if packet is not None and packet.is_keyframe:
                parameter_sets = self._bitstream.prime(self._context)
                if self._continuity:
                    self._continuity.follows(parameter_sets, keyframe=True)
            if packet is None or self._is_sound(packet):
                frames = [] if packet and self._is_orphan(packet) else self._frames_of(packet)
                if frames is not None and not any(frame.is_corrupt for frame in frames):
                    return frames[-1] if frames else None
        except av.FFmpegError as error:
            if self._context.is_hwaccel and packet is not None and packet.is_keyframe:
                log.warning("decoding on the CPU: the GPU cannot decode this stream (%s)", error.strerror)
                self._context = self._open(gpu=False)
                return self._run(packet)
        self.damaged += 1
        self.abandon()
        return None

    def _frames_of(self, packet: Packet | None) -> list[av.VideoFrame] | None:
        """None if it is damaged. Its flag may come too late, as B-frames that build on it are shown first."""
        if packet is not None and self.codec == "hevc" and not self._context.is_hwaccel:
            packet = packet if self._context.extradata else guarded(packet)
        logged_damage()
        frames = self._context.decode(packet)
        return None if logged_damage() else frames

    def _is_sound(self, packet: Packet) -> bool:
        continuity = self._continuity
        return not packet.is_corrupt and (not continuity or continuity.follows(bytes(packet), packet.is_keyframe))

    def _is_orphan(self, packet: Packet) -> bool:
        """In an open group, the pictures shown just before a keyframe need the last group, which we left out."""
        if self._restart_pts is None or packet.is_keyframe:
            return False
        if packet.pts is None or not 0 < (self._restart_pts - packet.pts) * packet.time_base < 1:
            self._restart_pts = None
            return False
        return True

    def _forget(self) -> None:
        self._held, self._held_bytes = [], 0

    def _open(self, gpu: bool) -> VideoCodecContext:
        context = self._stream_context
        if self.codec in GPU_CODECS:  # these need only their parameter sets, so they can be opened anew
            context = _new_context(self.codec, gpu)
            context.extradata = self._bitstream.extradata
        context.thread_count = 1  # cameras are the unit of parallel work
        context.options = {"err_detect": "explode" if self._strict else "0", "max_pixels": str(MAX_PIXELS)}
        if not self._loop_filter:
            context.options["skip_loop_filter"] = "all"
        return context


def _new_context(codec: str, gpu: bool) -> VideoCodecContext:
    if gpu:
        try:
            return cast(VideoCodecContext, av.CodecContext.create(codec, "r", hwaccel=CUDA))
        except (av.FFmpegError, RuntimeError) as error:
            log.warning("decoding on the CPU: the GPU takes no further decoder (%s)", error)
    return cast(VideoCodecContext, av.CodecContext.create(codec, "r"))


@cache
def gpu_can_decode() -> bool:
    try:
        av.CodecContext.create("h264", "r", hwaccel=CUDA)
    except av.FFmpegError, RuntimeError:
        return False
    return True
