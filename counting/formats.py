"""File name endings."""

PICTURE_SUFFIXES = frozenset({".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".webp", ".avif", ".tif", ".tiff"})
UNSUPPORTED_PICTURES = frozenset({".heic", ".heif", ".dng", ".jxl"})
VIDEO_SUFFIXES = frozenset({".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".ts", ".mts", ".m2ts"}).union(
    {".mpg", ".mpeg", ".wmv", ".flv", ".asf", ".mxf", ".ogv", ".gif", ".dav"},
    {".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg", ".mjpg"},
)
