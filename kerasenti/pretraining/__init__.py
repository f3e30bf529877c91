"""Sentiment BERT: further masked-language-model training on review text."""
