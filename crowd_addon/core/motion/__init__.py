"""The motion model: the whole body, then skeletal animation."""
