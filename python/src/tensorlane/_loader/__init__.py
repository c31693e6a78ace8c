"""Reads batches from a Lance table with pylance, for TensorFlow and PyTorch alike."""
