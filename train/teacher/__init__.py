"""A large, slow and accurate counter that labels pictures for the small ones."""
