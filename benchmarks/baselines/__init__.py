"""What kerasenti is compared with. No baseline uses kerasenti's layers, training loop or runtime."""
