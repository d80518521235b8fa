"""From texts to matrices: counting, weighting, selection, cues and the encoder."""
