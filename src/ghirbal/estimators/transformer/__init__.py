"""Hugging Face encoders: opening, fine-tuning, pretraining and running them fast."""
