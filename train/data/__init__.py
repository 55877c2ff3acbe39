"""Labelled pictures and the crops cut from them. Nothing here imports torch."""
