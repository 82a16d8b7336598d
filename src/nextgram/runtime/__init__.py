"""Where training's tasks run and where their results wait: memory, a folder, or a cluster."""
