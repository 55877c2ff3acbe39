"""File name endings."""

VIDEO_SUFFIXES = frozenset(
    [
        ".mp4",
        ".m4v",
        ".mov",
        ".mkv",
        ".webm",
        ".avi",
        ".ts",
        ".mts",
        ".mpg",
        ".mpeg",
        ".wmv",
        ".flv",
        ".asf",
        ".dav",
        ".h264",
        ".h265",
    ]
)
UNSUPPORTED_PICTURES = frozenset({".heic", ".heif", ".dng", ".jxl"})
