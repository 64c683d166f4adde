"""One self-contained page about a study, and its charts. `contents` lists the sections."""
