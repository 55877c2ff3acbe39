"""File name endings."""

PICTURE_SUFFIXES = frozenset({".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".webp", ".avif", ".tif", ".tiff"})
UNSUPPORTED_PICTURES = frozenset({".heic", ".heif", ".dng", ".jxl"})
VIDEO_SUFFIXES = frozenset({".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".ts", ".mts"}).union(
    {".mpg", ".mpeg", ".wmv", ".flv", ".asf", ".dav", ".h264", ".h265"}
)
