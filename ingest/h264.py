"""What H.264's slice headers tell: that a picture went missing, or that one can be decoded by itself.

FFmpeg hides a gap and goes on with smeared pictures that it does not flag. (It does report one in HEVC.)
Reference pictures are numbered in their slice headers (ITU-T H.264, 7.4.3), so a gap shows there.
"""

import contextlib
import re
from typing import NamedTuple

START_CODE = re.compile(b"\0\0\1")
ANNEX_B = (b"\0\0\1", b"\0\0\0\1")  # how its packets begin
SLICE, IDR_SLICE, SEQUENCE_PARAMETERS = 1, 5, 7
RECOVERY_POINT = b"\0\0\0\1\x06\x06\x01\xc4\x80"  # an SEI message: decoding may start here (annex D.1.8)
INTRA_SLICE_TYPES = (2, 7)
USUAL_MAX_GROUP, HEADER_BYTES = 300, 512
PROFILES_WITH_CHROMA_FIELDS = {44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244}


class _Numbering(NamedTuple):
    bits: int  # of frame_num
    interlaced: bool


class _Bits:
    def __init__(self, escaped: bytes) -> None:
        data = escaped.replace(b"\0\0\3", b"\0\0")
        self._value, self._left = int.from_bytes(data), 8 * len(data)

    def fixed(self, width: int) -> int:
        self._left -= width
        return self._value >> self._left & ((1 << width) - 1)  # a ValueError past the end

    def golomb(self) -> int:
        zeros = 0
        while not self.fixed(1):
            zeros += 1
        return (1 << zeros) - 1 + self.fixed(zeros)


class Continuity:
    """Give it every packet in order, from a keyframe on. Annex B only, which is what networks carry."""

    def __init__(self) -> None:
        self._numbering: _Numbering | None = None
        self._last_reference: int | None = None
        self._first_field = False

    def follows(self, packet: bytes, keyframe: bool) -> bool:
        if keyframe:
            self._last_reference = None
        if not packet.startswith(ANNEX_B):
            return True
        with contextlib.suppress(ValueError):  # a header that is cut short is the decoder's to report
            for start in START_CODE.finditer(packet):
                bits = _Bits(packet[start.end() : start.end() + 160])
                is_reference, kind = bits.fixed(3), bits.fixed(5)
                if kind == SEQUENCE_PARAMETERS:
                    self._numbering = _numbering(bits)
                elif kind in (SLICE, IDR_SLICE):
                    return self._slice_follows(bits, bool(is_reference))
        return True

    def _slice_follows(self, bits: _Bits, is_reference: bool) -> bool:
        if (numbering := self._numbering) is None:
            return True
        first_macroblock, _slice_type, _parameter_set = (bits.golomb() for _ in range(3))
        number, last = bits.fixed(numbering.bits), self._last_reference
        is_field = numbering.interlaced and bool(bits.fixed(1))
        if is_reference:
            self._last_reference = number
        # Only more of the same frame may repeat a number. After a lost keyframe, any picture might by chance.
        same_frame = number == last and (first_macroblock > 0 or (is_field and self._first_field))
        self._first_field = is_field and not same_frame
        return last is None or same_frame or (number - last) % (1 << numbering.bits) == 1


class UnmarkedKeyframes:
    """Some cameras send no IDR pictures, and start each group with the parameter sets and a plain intra picture."""

    def __init__(self) -> None:
        self._since_marked = USUAL_MAX_GROUP

    def is_one(self, packet: memoryview, marked: bool) -> bool:
        self._since_marked = 0 if marked else self._since_marked + 1
        if self._since_marked < USUAL_MAX_GROUP or not bytes(packet[:4]).startswith(ANNEX_B):
            return False
        units = [unit for unit in START_CODE.split(bytes(packet[:HEADER_BYTES]))[1:] if unit]
        return any(unit[0] & 31 == SEQUENCE_PARAMETERS for unit in units) and any(map(is_plain_intra, units))


def is_plain_intra(unit: bytes) -> bool:
    """Whether it begins an intra picture that is no IDR, so that later pictures may still name earlier ones."""
    bits = _Bits(unit[:16])
    try:
        return bits.fixed(8) & 31 == SLICE and bits.golomb() == 0 and bits.golomb() in INTRA_SLICE_TYPES
    except ValueError:
        return False


def _numbering(bits: _Bits) -> _Numbering | None:
    """None for a stream whose numbers say nothing."""
    profile = bits.fixed(24) >> 16
    bits.golomb()
    if profile in PROFILES_WITH_CHROMA_FIELDS:
        if bits.golomb() == 3:  # 4:4:4, which no camera sends
            return None
        bits.golomb(), bits.golomb(), bits.fixed(1)
        if bits.fixed(1):
            for length in (16,) * 6 + (64,) * 2:
                _skip_scaling_list(bits, length)
    width, order_type = bits.golomb() + 4, bits.golomb()
    if order_type == 0:
        bits.golomb()
    elif order_type == 1:
        bits.fixed(1), bits.golomb(), bits.golomb()
        for _ in range(bits.golomb()):
            bits.golomb()
    bits.golomb()
    gaps_allowed = bits.fixed(1)
    bits.golomb(), bits.golomb()  # the picture's size
    return None if gaps_allowed or width > 16 else _Numbering(width, interlaced=not bits.fixed(1))


def _skip_scaling_list(bits: _Bits, length: int) -> None:
    is_present, scale = bits.fixed(1), 8
    for _ in range(length if is_present else 0):
        code = bits.golomb()
        scale = (scale + ((code + 1) // 2 if code % 2 else -code // 2)) % 256
        if not scale:
            return
