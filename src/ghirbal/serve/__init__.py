"""A model as an HTTP service, with a page for moderators. It needs the extra `serve`."""
