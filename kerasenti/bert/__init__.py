"""BERT: its Hugging Face files, the Keras encoder, the cache of its outputs, and masked-word pretraining."""
