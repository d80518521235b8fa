"""Sentence embeddings: finding an encoder, running it with onnxruntime, and using its vectors as features."""
