"""Fine-tuning a pretrained encoder. Only `network` and `loop` import PyTorch, and predicting needs neither."""
