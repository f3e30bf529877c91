"""Raw text in, labels out: fitting, prediction and checkpoints."""
