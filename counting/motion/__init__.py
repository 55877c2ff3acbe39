"""How a crowd moves, from its density and the optical flow between two frames. Nobody is followed."""
