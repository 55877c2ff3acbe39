"""Typed alert events, the state that they lead to, and the store that keeps both."""
